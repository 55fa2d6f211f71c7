"""`rubricate aggregate`"""

import codecs
import sys
from typing import Any

import click

from agreement.vote import decide
from rubricate.ratings_options import ratings_options, read_groups


@click.command()
@ratings_options
@click.option(
    "--method",
    type=click.Choice(["majority"], case_sensitive=False),
    default="majority",
    show_default=True,
    expose_value=False,
    help="How an item's label is decided.",
)
@click.option("--exact", is_flag=True, help="Don't guard cells such as =1+1 from spreadsheets.")
def aggregate(exact: bool, **options: Any) -> None:
    """Print one label for each item of a ratings file, as CSV.

    The status is majority, tied or unlabelled. A tie is never broken: its label is empty.

    Example: rubricate aggregate ratings.csv --method majority > gold.csv
    """
    from tabular.write import write_table

    columns: dict[str, type] = {"item": str, "label": str, "status": str}
    if by := options["by"]:
        columns["group" if by in columns else by] = str
    rows = (
        [item, label, status, group.name][: len(columns)]
        for group in read_groups(**options)
        for item, label, status in decide(group.items, dict(group.ratings.votes()))
    )
    pieces = write_table(columns, rows, "csv", exact=exact)
    # A script at the end of a pipe would take a byte-order mark for part of the name "item".
    sys.stdout.buffer.write(next(pieces).removeprefix(codecs.BOM_UTF8))
    sys.stdout.buffer.writelines(pieces)
