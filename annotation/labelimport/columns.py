"""Finding the columns of a file of labels by their names."""

from collections.abc import Iterable

import polars as pl

from agreement.sources import is_export as is_export
from annotation.keys import parts_of
from annotation.models import Study
from criteria import Checklist, Choice, Question, Scale
from tabular.errors import InputError, did_you_mean
from tabular.table import AnyTable
from tabular.write import unguarded

RATERS = [
    f"{word}{ending}"
    for word in ("rater", "annotator", "worker", "coder", "participant", "judge", "labeler")
    for ending in ("", "_id")
]

# A question's one column or, by the name of each row, option or point, its 0/1 column.
Place = str | dict[str, str]


def cells_in(table: AnyTable, column: str) -> pl.Expr:
    """In an export in CSV, less the quotes that keep spreadsheets from running its texts."""
    guarded = is_export(table) and table.name.lower().endswith(".csv")
    return unguarded(pl.col(column)) if guarded else pl.col(column)


def codes_in(table: AnyTable, column: str) -> pl.Series:
    return table.coded(cells_in(table, column))


def first_of(table: AnyTable, names: Iterable[str]) -> str | None:
    return next(filter(None, map(table.find, names)), None)


def item_column(table: AnyTable, study: Study) -> str | None:
    """A plain `id` comes last, since it often numbers the file's own rows."""
    in_items = study.dataset.spec["items"].get("id", "id") if study.dataset else "id"
    return first_of(table, ["item", "item_id", in_items, "id"])


def rater_column(table: AnyTable) -> str | None:
    return first_of(table, RATERS)


def question_place(table: AnyTable, question: Question, given: str | None = None) -> Place | None:
    stem = given or question.name
    if column := table.find(stem):
        return column
    if isinstance(question, Checklist | Choice | Scale):
        found = {
            part.name: first_of(table, _tick_names(question, stem, part.name))
            for part in parts_of(question)
        }
        ticks = {part: column for part, column in found.items() if column}
        lacking = [part for part in found if part not in ticks]
        if ticks and lacking and isinstance(question, Checklist):
            raise InputError(
                f"{table.name} has 0/1 columns for “{question.name}”, but none for its row "
                f"“{lacking[0]}”. Name that column “{stem}.{lacking[0]}”."
            )
        if ticks and not lacking:
            return ticks
    if given:
        hint = did_you_mean(given, table.columns)
        raise InputError(f"{table.name} has no column “{given}”. {hint}")
    return None


def columns_in(place: Place | None) -> list[str]:
    return [place] if isinstance(place, str) else list((place or {}).values())


def _tick_names(question: Question, stem: str, part: str) -> list[str]:
    names = [f"{stem}.{part}", f"{stem}_{part}", f"{stem}:{part}", f"{stem}[{part}]"]
    return [*names, part] if isinstance(question, Checklist) else names
