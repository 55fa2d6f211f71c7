from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_rows, printable, progress_line
from rubricate.ratings_options import split_names
from tabular.errors import InputError

if TYPE_CHECKING:
    from annotation.labelimport.spec import LabelsSpec
    from annotation.models import ImportedSet


@click.group()
def labels() -> None:
    """Import existing labels into a study, list them and remove them.

    Example: rubricate labels import tweets ratings.csv
    """


@labels.command("import")
@click.argument("study")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", help="The label set's name.  [default: the file's]")
@click.option("--item", metavar="COLUMN", help="The items' ids.  [default: item, or id]")
@click.option("--rater", metavar="COLUMN", help="The raters, in a long file.  [default: rater]")
@click.option("--outcome", metavar="NAME", help="The one outcome that the file gives.")
@click.option("--label", metavar="COLUMN", help="That outcome, in a long file.  [default: label]")
@click.option("--raters", metavar="A,B,C", callback=split_names, help="A wide file's columns.")
@click.option("--arm", metavar="[GROUP=]ARM", multiple=True, help="Whose questions it answers.")
@click.option("--question", metavar="NAME=COLUMN", multiple=True, help="Where an answer stands.")
@click.option(
    "--map",
    "mapping",
    metavar="[NAME:]CELL=VALUE",
    multiple=True,
    help="What a cell means, for the outcome or the named question. List all of its cells.",
)
@click.option("--missing", metavar="A,B", callback=split_names, help="Words that mean no answer.")
@click.option("--seconds", metavar="COLUMN", help="The time taken.  [default: seconds]")
@click.option("--group", metavar="COLUMN", help="Make one set for each value of this column.")
@click.option("--only-sampled", is_flag=True, help="Leave out items that the sample left out.")
@click.option("--keep-names", is_flag=True, help="Show and export raters by the file's names.")
@click.option(
    "--key",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a table of the raters' names and pseudonyms to this file.",
)
@click.option("--encoding", help="The file's encoding, if it is not found by itself.")
@click.option("--sheet", help="The sheet of an xlsx file.")
@as_json_option
def import_(study: str, file: Path, key: Path | None, as_json: bool, **options: Any) -> None:
    """Import a long or wide file of labels into a study: all of it, or nothing.

    Example: rubricate labels import tweets ratings.csv --outcome toxic --raters ann,bo,cy
    """
    found = start_on(study)
    from annotation.labelimport.importing import import_file
    from tabular.write import save_table

    spec = _spec(list(found.outcomes()), **options)
    columns = {"name": str, "rater": str}
    if key and key.exists():
        raise InputError(f"{key} exists already. Name a new file for the key.")
    if key:  # the names are not stored, so a key that can't be written must stop it now
        save_table(key, columns, [])
        key.unlink()
    progress = progress_line("Importing: {done} of {total} labels")
    stored = import_file(found, file, spec, progress=progress)
    if key and stored.added:
        save_table(key, columns, stored.raters.items())
    known = [f"The study has these labels already, as “{each}”." for each in stored.known]
    for note in known + stored.notes:
        click.echo(printable(note), err=True)
    _print([each.origin for each in stored.added + stored.known], as_json)


@labels.command("list")
@click.argument("study")
@as_json_option
def list_sets(study: str, as_json: bool) -> None:
    """List the label sets that were imported into a study from files of labels.

    Example: rubricate labels list tweets
    """
    found = start_on(study)
    from annotation.labelimport.sets import imported_sets

    _print(imported_sets(found), as_json)


@labels.command()
@click.argument("study")
@click.argument("name", metavar="SET")
def remove(study: str, name: str) -> None:
    """Remove an imported label set. Sealed gold sets stay as they are.

    Example: rubricate labels remove tweets ratings
    """
    found = start_on(study)
    from annotation.labelimport.sets import find_set
    from annotation.logbook import OPERATOR
    from console.deeds import remove_set

    remove_set(found, find_set(found, name), OPERATOR, wait=True)
    click.echo(printable(f"Removed “{name}”."), err=True)


def _spec(
    outcomes: list[str], arm: list[str], question: list[str], mapping: list[str], **options: Any
) -> "LabelsSpec":
    from pydantic import ValidationError

    from annotation.labelimport.spec import LabelsSpec

    maps: dict[str, dict[str, str]] = {}
    for cell, value in _pairs("--map", mapping).items():
        name, colon, rest = cell.partition(":")
        name, cell = (name, rest) if colon and name in outcomes else ("", cell)
        maps.setdefault(name, {})[cell] = value
    if len(for_all := [name for name in arm if "=" not in name]) > 1:
        raise InputError("Give one --arm, or one for each group as GROUP=ARM.")
    try:
        return LabelsSpec(
            arm=next(iter(for_all), None),
            arms=_pairs("--arm", [name for name in arm if "=" in name]),
            questions=_pairs("--question", question),
            maps=maps,
            **options,
        )
    except ValidationError as error:
        raise InputError(f"--{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from error


def _pairs(option: str, texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{option} needs an = between its two parts, and “{text}” has none.")
    return {text.rpartition("=")[0]: text.rpartition("=")[2] for text in texts}


def _print(origins: "list[ImportedSet]", as_json: bool) -> None:
    rows = [
        {
            "set": origin.label_set.name,
            "arm": origin.label_set.arm.name if origin.label_set.arm else None,
            "outcome": origin.label_set.outcome or None,
            **{n: getattr(origin, f"n_{n}") for n in ("raters", "items", "labels", "repeats")},
        }
        for origin in origins
    ]
    print_rows(rows, as_json, "The study has no imported sets.")
