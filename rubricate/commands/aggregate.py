"""`rubricate aggregate`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from agreement.vote import decide
from rubricate.printing import print_csv, printable
from rubricate.ratings_options import ratings_options, read_groups

if TYPE_CHECKING:
    from agreement.files import Group


@click.command()
@ratings_options
@click.option(
    "--method",
    type=click.Choice(["majority", "dawid-skene"], case_sensitive=False),
    default="majority",
    show_default=True,
    help="How an item's label is decided.",
)
@click.option("--exact", is_flag=True, help="Don't guard cells such as =1+1 from spreadsheets.")
def aggregate(method: str, exact: bool, **options: Any) -> None:
    """Print one label for each item of a ratings file, as CSV.

    The status is majority, tied or unlabelled. A tie is never broken: its label is empty.
    Dawid–Skene weighs raters by their reliability: its status is estimated, with a probability.

    Example: rubricate aggregate ratings.csv --method majority > gold.csv
    """
    columns: dict[str, type] = {"item": str, "label": str, "status": str}
    if method == "dawid-skene":
        columns["probability"] = float
    if by := options["by"]:
        columns["group" if by in columns else by] = str
    decided = [(group.name, _decide(group, method)) for group in read_groups(**options)]
    rows = ([*row, name][: len(columns)] for name, group in decided for row in group)
    print_csv(columns, rows, exact=exact)


def _decide(group: "Group", method: str) -> Iterator[tuple[Any, ...]]:
    if method == "majority":
        return decide(group.items, dict(group.ratings.votes()))
    from agreement.dawid_skene import dawid_skene

    fit = dawid_skene(group.ratings)
    if fit.reason:
        click.echo(printable(f"{group.name}: {fit.reason}" if group.name else fit.reason), err=True)
    return ((*row, chance and round(chance, 4)) for *row, chance in fit.decide(group.items))
