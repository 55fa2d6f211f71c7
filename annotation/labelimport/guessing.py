"""First guesses about a file of labels, for a researcher to correct before anything is stored."""

from contextlib import suppress

import polars as pl

from annotation.labelimport.cells import CellReader
from annotation.labelimport.columns import Place, question_place
from criteria import Outcome, Question
from tabular.errors import InputError
from tabular.table import Table

MAX_CELLS = 30


def distinct_cells(table: Table, columns: list[str]) -> list[str]:
    """The cells that a value map has to cover. None where they are too many to be labels."""
    parts = [table.frame[column].unique().alias("cell") for column in columns]
    cells = pl.concat(parts).unique().sort() if parts else pl.Series(dtype=pl.String)
    cells = cells.filter(cells.str.strip_chars() != "")
    return cells.to_list() if len(cells) <= MAX_CELLS else []


def meaning(cell: str, outcome: Outcome) -> str | None:
    """The value that a cell gives without a map, as text. It is empty for no label."""
    with suppress(InputError):
        value = CellReader({}, set()).value(cell, outcome)
        return "" if value is None else str(value)
    return None


def label_columns(table: Table, outcome: Outcome, taken: list[str | None]) -> list[str]:
    """The columns with few different cells, of which some are values of the outcome."""
    found = []
    for column in table.frame.head(1000):
        cells = column.unique()
        few = len(cells) <= MAX_CELLS or outcome.categories is None
        if column.name not in taken and few and any(meaning(cell, outcome) for cell in cells):
            found.append(column.name)
    return found


def places_for(table: Table, question: Question) -> dict[str, Place]:
    """Where its answers could stand, by what a spec would call it: 0/1 columns, or any one."""
    stems = {column.rpartition(mark)[0] for column in table.columns for mark in "._:["}
    places: dict[str, Place] = {}
    for stem in [question.name, *sorted(stems - {"", question.name})]:
        with suppress(InputError):
            place = question_place(table, question, stem)
            if isinstance(place, dict) and place not in places.values():
                places[stem] = place
    return places | {column: column for column in table.columns}
