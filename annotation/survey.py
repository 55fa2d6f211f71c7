"""A look at an uploaded file: its first rows, and guesses at what its columns hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.readiness import fields_of
from annotation.studyfile import ItemsSpec
from criteria import Rubric
from tabular.errors import InputError

if TYPE_CHECKING:
    from tabular.spool import SpooledTable

ROWS = 5
CELL_LENGTH = 300
MAX_VALUES = 30


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]  # the first few, shortened
    values: list[str] | None  # all that occur, where they are few enough to be labels
    distinct: bool  # and none is empty, so they could be ids
    letters: float  # in an average cell, outside links


@dataclass(frozen=True)
class Survey:
    n_rows: int
    columns: dict[str, Column]
    nested: str | None

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns.values()), strict=True))

    def find(self, name: str) -> str:
        """The column that a study file means by that name."""
        alike = (column for column in self.columns if _words(column) == _words(name))
        return name if name in self.columns or not name else next(alike, name)


def survey_of(table: "SpooledTable") -> Survey:
    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    columns, found, repeating = {}, table.few_values(MAX_VALUES), table.repeating(table.columns)
    gappy = {c.name for piece in table for c in piece.frame if (c.str.strip_chars() == "").any()}
    for cells in table.part(0, 1000).frame:
        values = found.get(cells.name)
        top = cells.str.head(CELL_LENGTH).str.replace_all(r"https?://\S+", "")
        if values and max(map(len, values)) > CELL_LENGTH:
            values = None
        columns[cells.name] = Column(
            name=cells.name,
            cells=cells.head(ROWS).str.head(CELL_LENGTH).to_list(),
            values=None if values is None else sorted(values),
            distinct=cells.name not in repeating and cells.name not in gappy,
            letters=float(top.str.count_matches(r"\p{L}").sum()) / len(top),
        )
    return Survey(len(table), columns, table.nested)


def guess(survey: Survey, rubrics: Sequence[Rubric], file: str) -> ItemsSpec:
    """Fields get the columns that are named like them, and else those with the most text."""
    names = fields_of(rubrics)
    free = dict(survey.columns)
    chosen = {}
    for name in names:
        if same := next((column for column in free if _words(column) == _words(name)), None):
            chosen[name] = free.pop(same).name
    id_column = _guess_id(list(free.values()))
    texts = [c for c in free.values() if c.name != id_column and "id" not in _words(c.name)]
    texts.sort(key=lambda column: column.letters, reverse=True)
    wordy = texts[0].letters / 4 if texts else 0  # which a column such as text_label is not
    for name in names:
        alike = [c for c in texts if {*_words(name)} <= {*_words(c.name)} and c.letters >= wordy]
        if alike and name not in chosen:
            chosen[name] = alike[0].name
            texts.remove(alike[0])
    wanted = [name for name, required in names.items() if required and name not in chosen]
    longest = {column.name for column in texts[: len(wanted)]}
    chosen |= dict(zip(wanted, (name for name in free if name in longest), strict=False))
    return ItemsSpec(file=file, fields=chosen, id=id_column)


def _guess_id(columns: list[Column]) -> str:
    """A column named id, even with repeats: the import then says where they are."""
    named = [column for column in columns if _words(column.name) == ["id"]]
    alike = [c for c in columns if c.distinct and {"id", "uuid", "key"} & {*_words(c.name)}]
    return next((column.name for column in named + alike), "")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
