import json
from pathlib import Path

import click

from rubricate.bootstrap import start_django, start_on
from rubricate.printing import as_json_option, print_row, printable, progress_line

PROGRESS = progress_line("{done} of {total} rows")


@click.group()
def archive() -> None:
    """Write a whole study to one file, and import such a file.

    Example: rubricate archive export tweets --output tweets.zip
    """


@archive.command("export")
@click.argument("name", metavar="STUDY")
@click.option("--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path))
def export_archive(name: str, output: Path) -> None:
    """Write a study as it stands, while its annotators go on.

    The file holds participants' Prolific ids and the items' hidden columns. Don't publish it.

    Example: rubricate archive export tweets --output tweets.zip
    """
    study = start_on(name)
    from annotation import logbook
    from archive.container import private_file
    from archive.exporting import export_study

    with private_file(output) as file:
        counts = export_study(study, file, PROGRESS).tables
        logbook.record(study, logbook.OPERATOR, logbook.Action.EXPORT, "the whole study's archive")
    held = f"{counts['items']:,} items and {counts['labels']:,} labels"
    click.echo(printable(f"Wrote “{study}”, with {held}, to {output}."), err=True)


@archive.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--owner", metavar="NAME", help="Its owner here. Default: the first researcher.")
@click.option("--name", default="", help="Another name for the study.")
@click.option(
    "--move",
    is_flag=True,
    help="It is your own study, and goes on here: its people get the accounts of their names, and"
    " it stays connected to Prolific.",
)
@click.option("--link", default="", metavar="URL", help="Keep this, its old link for annotators.")
@click.option(
    "--max-size",
    type=click.IntRange(1),
    default=64,
    show_default=True,
    metavar="GIB",
    help="The most that it may unpack to.",
)
@as_json_option
def import_archive(
    file: Path, owner: str | None, name: str, move: bool, link: str, max_size: int, as_json: bool
) -> None:
    """Make a new study from an archive: all of it, or nothing.

    Example: rubricate archive import tweets.zip --move
    """
    start_django()
    from accounts.researchers import find_active
    from archive.importing import Choices, import_study

    choices = Choices(name, move, link)
    study, notes = import_study(file, find_active(owner), choices, max_size << 30, PROGRESS)
    summary = {"study": study.slug, "state": study.state, "entry_path": study.entry_path}
    if as_json:
        click.echo(json.dumps(summary | {"notes": notes}))
        return
    print_row(summary, as_json=False)
    for note in notes:
        click.echo(printable(note), err=True)
