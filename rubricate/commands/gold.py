from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_row, print_rows

if TYPE_CHECKING:
    from annotation.models import GoldSet

study_argument = click.argument("name", metavar="STUDY")


@click.group()
def gold() -> None:
    """Seal and list gold sets, and print their datasheets.

    Example: rubricate gold seal tweets --from with-criteria
    """


@gold.command()
@study_argument
@click.option(
    "--from",
    "--arm",
    "source",
    metavar="NAME",
    help="An arm or an imported set. Default: the only one that has labels.",
)
@click.option("--outcome", metavar="NAME", help="Default: the rubric's main outcome.")
@click.option(
    "--method",
    type=click.Choice(["majority", "dawid-skene"], case_sensitive=False),
    default="majority",
    show_default=True,
)
@click.option("--keep-ties", is_flag=True, help="Seal open ties as tied, with no label.")
@click.option("--note", default="", help="For the datasheet: how raters were screened.")
@as_json_option
def seal(name: str, source: str | None, outcome: str | None, as_json: bool, **choices: Any) -> None:
    """Seal the vote as a numbered gold set that never changes.

    Where a set holds just the same already, that one is printed.

    Example: rubricate gold seal tweets --from with-criteria --note "Native speakers only."
    """
    study = start_on(name)
    from annotation.ballots import find_ballot
    from reports.gold import seal_gold

    ballot = find_ballot(study, source, outcome)
    click.echo("Counting the votes and sealing…", err=True)
    summary = _summary(seal_gold(ballot, **choices))
    print_row(summary, as_json)


@gold.command("list")
@study_argument
@as_json_option
def list_sets(name: str, as_json: bool) -> None:
    """List a study's gold sets.

    Example: rubricate gold list tweets
    """
    study = start_on(name)
    summaries = [_summary(each) for each in study.gold_sets.all()]
    print_rows(summaries, as_json, "No gold set has been sealed yet.")


@gold.command()
@study_argument
@click.option("--number", type=int, help="Default: the latest gold set.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path))
def datasheet(name: str, number: int | None, output: Path | None) -> None:
    """Print a gold set's datasheet, in Markdown.

    Example: rubricate gold datasheet tweets --number 1 --output datasheet.md
    """
    study = start_on(name)
    from annotation.sealing import find_gold
    from reports.datasheet import datasheet
    from tabular.write import save_pieces

    text = datasheet(find_gold(study, number)).encode()
    if output:
        save_pieces(output, [text])
    else:
        click.echo(text, nl=False)


def _summary(gold: "GoldSet") -> dict[str, object]:
    return {
        "number": gold.number,
        "from": gold.source_name,
        "outcome": gold.outcome.name,
        "method": gold.method,
        "labelled": gold.n_labelled,
        "tied": gold.counts.get("tied", 0),
        "simulated": gold.simulated,
        "sealed_at": gold.sealed_at.isoformat(timespec="seconds"),
        "checksum": gold.checksum,
    }
