"""The options of the commands that read a ratings file."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from agreement import LEVELS
from rubricate.printing import as_json_option, printable

if TYPE_CHECKING:
    from agreement.files import Group

Command = TypeVar("Command", bound=Callable[..., Any])


def split_names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str]:
    """Split at commas. A name that holds one goes in double quotes."""
    rows = csv.reader((text or "").splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


OPTIONS = [
    click.argument("file", type=click.Path(path_type=Path)),
    click.option("--item", metavar="COLUMN", help="The items' ids.  [default: item]"),
    click.option("--rater", metavar="COLUMN", help="The raters, in a long file.  [default: rater]"),
    click.option("--label", metavar="COLUMN", help="The labels, in a long file.  [default: label]"),
    click.option(
        "--raters", metavar="A,B,C", callback=split_names, help="A wide file's label columns."
    ),
    click.option(
        "--level",
        type=click.Choice(LEVELS, case_sensitive=False),
        default="nominal",
        show_default=True,
        help="The labels' level of measurement.",
    ),
    click.option(
        "--categories",
        metavar="A,B,C",
        callback=split_names,
        help="Every possible label, lowest first.  [default: those that occur]",
    ),
    click.option(
        "--missing", metavar="A,B", callback=split_names, help="Words that mean no label."
    ),
    click.option(
        "--source",
        "sources",
        metavar="A,B",
        callback=split_names,
        help="In an export of labels: people, import, model, tie-break or decision."
        "  [default: the first of these that it has]",
    ),
    click.option("--by", metavar="COLUMN", help="Give one result for each value of this column."),
]


def ratings_options(command: Command) -> Command:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def report_options(command: Command) -> Command:
    """For the commands that print figures with intervals."""
    task = "Each item's task, where items share one."
    command = as_json_option(command)
    return click.option("--cluster", metavar="COLUMN", help=task)(command)


def read_groups(
    file: Path, level: str, categories: list[str], missing: list[str], **columns: Any
) -> list["Group"]:
    """Read the file as the options say, and tell the user what was not taken literally."""
    from agreement.files import Columns, read_ratings
    from agreement.spelling import Scale

    groups = read_ratings(file, Columns(**columns), Scale(level, categories, missing))
    for group in groups:
        for note in group.notes:
            click.echo(printable(f"{group.name}: {note}" if group.name else note), err=True)
    return groups
