"""`rubricate ponos`"""

import math
from pathlib import Path
from typing import Any

import click

from rubricate.printing import print_csv

MEANINGS = {"-1": -1, "0": 0, "1": 1, "": math.nan}


def _meanings(ctx: click.Context, param: click.Parameter, pairs: list[str]) -> dict[str, float]:
    parts = [pair.rpartition("=") for pair in pairs]
    if not all(label and value in MEANINGS for label, _, value in parts):
        raise click.BadParameter("Write LABEL=-1, LABEL=0, LABEL=1, or LABEL= for no label.")
    return {label: MEANINGS[value] for label, _, value in parts}


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--message", required=True, metavar="COLUMN", help="What was replied to.")
@click.option(
    "--label", required=True, metavar="COLUMN", help="-1, 0, 1, or negative, neutral, positive."
)
@click.option("--weight", metavar="COLUMN", help="Upvotes or karma, for `weighted`.")
@click.option("--time", metavar="COLUMN", help="When the reply was written, for `early`.")
@click.option(
    "--early", type=click.IntRange(1, 10**9), metavar="K", help="How many replies are early."
)
@click.option(
    "--map",
    "meanings",
    multiple=True,
    metavar="LABEL=VALUE",
    callback=_meanings,
    help="What another label means, as in angry=-1. With no value, no label.",
)
@click.option("--encoding", help="The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
@click.option("--sheet", help="The sheet, in a workbook with several.")
@click.option("--exact", is_flag=True, help="Don't guard cells such as =1+1 from spreadsheets.")
def ponos(file: Path, encoding: str | None, sheet: str | None, exact: bool, **choices: Any) -> None:
    """Print each message's share of negative replies, as CSV.

    FILE has a row for each reply. `n` counts the labelled ones, `low` to `high` is the 95%
    interval, and `net` is the mean sentiment. An empty cell means undefined.

    Example: rubricate ponos replies.csv --message parent_id --label sentiment --weight score
    """
    if bool(choices["time"]) != bool(choices["early"]):
        raise click.ClickException("--time and --early go together: --time created --early 3.")
    from reception.replyfile import measure_table
    from tabular.read import read_table

    table = read_table(file, encoding=encoding, sheet=sheet)
    found, left_out = measure_table(table, **choices)
    print_csv(found.schema.to_python(), found.iter_rows(), exact=exact)
    for cause, n in left_out.items():
        if n:
            click.echo(f"{cause}, left out: {n:,}.", err=True)
