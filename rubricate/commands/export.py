from pathlib import Path
from typing import Any

import click

from rubricate.bootstrap import start_on
from rubricate.printing import printable, progress_line
from tabular.errors import InputError


@click.command()
@click.argument("name", metavar="STUDY")
@click.argument("table", type=click.Choice(["items", "labels", "gold"], case_sensitive=False))
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Ends in .csv, .xlsx, .jsonl or .parquet.",
)
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Labels: also those that don't count. Items: also the hidden columns.",
)
@click.option("--arm", metavar="NAME", help="Labels, gold: only this arm's.")
@click.option(
    "--source",
    "--from",
    metavar="NAME",
    help="Labels: people, model, import, tie-break, decision, or a label set's name."
    " Gold: an arm or an imported set.",
)
@click.option("--outcome", metavar="NAME", help="Gold: only on this outcome.")
@click.option("--number", type=int, help="Gold: this gold set.")
@click.option("--current", is_flag=True, help="Gold: the vote as it stands, not a sealed set.")
@click.option("--exact", is_flag=True, help="CSV: don't guard texts such as =1+1 or @name.")
def export(name: str, table: str, output: Path, exact: bool, **options: Any) -> None:
    """Write a study's items, labels or gold to a file.

    Labels are those that count, from people, models, imports and tie-breaks. Gold is the latest
    sealed set of each arm and outcome or, with none sealed, the vote as it stands.

    Example: rubricate export tweets labels --output labels.csv
    """
    from tabular.write import format_of, save_table

    format = format_of(output)
    study = start_on(name)
    from annotation.export import export_table
    from annotation.logbook import OPERATOR, record_export

    if table == "gold" and (arm := options.pop("arm")) is not None:
        if options["source"] not in (None, arm):
            raise InputError("Gold comes from one arm or one imported set. Name only one.")
        options["source"] = arm
    title, columns, rows, notes = export_table(study, table, **options)
    count = save_table(output, columns, rows, exact=exact, progress=progress_line("{done} rows"))
    record_export(study, OPERATOR, title, format, options)
    for line in (f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {output}.", *notes):
        click.echo(printable(line), err=True)
