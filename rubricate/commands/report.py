"""`rubricate report`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubricate.bootstrap import start_on
from rubricate.printing import print_table, printable, progress_line
from tabular.errors import InputError

if TYPE_CHECKING:
    from reports.document import Document


@click.command()
@click.argument("name", metavar="STUDY")
@click.option(
    "--page", default="paper", help="agreement, compare, raters… Default: paper, all three."
)
@click.option("--outcome", metavar="NAME", help="Default: the one that most label sets share.")
@click.option("--set", "sets", metavar="NAME", multiple=True, help="A label set. Can be repeated.")
@click.option("--choose", metavar="NAME=VALUE", multiple=True, help="Another choice of the page.")
@click.option(
    "--output",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the tables (Markdown, LaTeX, CSV) and plots (SVG, PDF) there.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the unrounded figures as JSON.")
def report(
    name: str,
    page: str,
    outcome: str | None,
    sets: tuple[str, ...],
    choose: tuple[str, ...],
    output: Path | None,
    as_json: bool,
) -> None:
    """Print a study's report, computed afresh.

    Example: rubricate report tweets --page compare --choose coefficient=gwet_ac1 --output paper
    """
    study = start_on(name)
    from annotation.logbook import OPERATOR, Action, record
    from reports.building import report_on
    from reports.downloads import save_files

    query = {"outcome": [outcome]} if outcome else {}
    for key, equals, value in (
        each.partition("=") for each in (*choose, *(f"sets={s}" for s in sets))
    ):
        if not equals:
            raise InputError(f"--choose takes NAME=VALUE, not “{key}”.")
        query.setdefault(key, []).append(value)
    document = report_on(study, page, query, progress_line("Reading: {done} of {total} labels"))
    if output:
        click.echo(f"Wrote {save_files(document, output)} files to {output}.", err=True)
        record(study, OPERATOR, Action.EXPORT, f"the report “{page}”")
    if as_json:
        head = {"study": study.slug, "simulated": document.simulated}
        click.echo(json.dumps(head | document.data, indent=2))
    else:
        _print(document)


def _print(document: "Document") -> None:
    from reports.wording import SIMULATED

    if document.simulated:
        click.echo(f"{SIMULATED}\n")
    if selection := document.data.get("selection"):
        click.echo(f"{printable(selection)}\n")
    for block in document.blocks:
        if block.kind == "text" and block.text and not block.link:
            click.echo(("# " if block.style == "heading" else "") + printable(block.text) + "\n")
        elif block.kind == "empty":
            click.echo(f"{block.title}. {block.text}")
        elif block.kind == "table" and not block.folded:
            click.echo(printable(block.title))
            print_table(block.columns, block.shown)
            if hidden := len(block.rows) - len(block.shown):
                click.echo(f"… and {hidden:,} more rows, which --output writes.")
            click.echo("".join(f"{printable(reason)}\n" for reason in block.reasons))
