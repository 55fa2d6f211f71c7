"""A user's table, whatever its format: texts in named columns, and where each row came from."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from tabular import limits
from tabular.errors import InputError, did_you_mean


class AnyTable(ABC):
    """A table, whether its cells are in memory or in a file."""

    name: str
    places: pl.Series
    unit: str

    @property
    @abstractmethod
    def columns(self) -> list[str]: ...

    @abstractmethod
    def select(self, *expressions: pl.Expr) -> pl.DataFrame:
        """A long table does this piece by piece, so it is for small results, row by row."""

    def coded(self, cells: pl.Expr) -> pl.Series:
        """Texts in four bytes a row, with each different one kept once."""
        return self.select(cells.cast(pl.Categorical)).to_series().rechunk()

    def __len__(self) -> int:
        return len(self.places)

    def place(self, index: int) -> str:
        return f"{self.unit} {self.places[index]}"

    def find(self, name: str) -> str | None:
        """The column of that name, if need be ignoring case, spaces and underscores."""
        if name in self.columns:
            return name
        return next((c for c in self.columns if _plain(c) == _plain(name)), None)

    def column(self, name: str) -> str:
        """As `find`, for a column that has to be there."""
        if (found := self.find(name)) is None:
            hint = did_you_mean(name, self.columns)
            raise InputError(f"{self.name} has no column “{name}”. {hint}")
        return found


@dataclass(frozen=True, eq=False)
class Table(AnyTable):
    name: str
    frame: pl.DataFrame
    """Every column is a String, and a missing cell is an empty one."""
    places: pl.Series
    """Each row's number as the user sees it."""
    unit: str = "row"
    nested: str | None = None
    """The column of lists that was spread to one row an object."""

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    def select(self, *expressions: pl.Expr) -> pl.DataFrame:
        return self.frame.select(expressions)


def _plain(name: str) -> str:
    return "".join(name.casefold().replace("_", "").split())


class RowError(InputError):
    """A fault at one place in a file. `read_table` puts the file's name in front."""

    def __init__(self, number: int, cause: str, unit: str = "row") -> None:
        super().__init__(f"{unit} {number}: {cause}")


def distinct_names(header: Iterable[str]) -> list[str]:
    """Names for columns: `column_3` for a nameless third one, `text_2` for a second `text`."""
    # Polars would take * and ^…$ for patterns, wherever the name is used.
    given = [re.sub(r"(?s)\A(\*|\^.*\$)\Z", r"(\1)", name.strip()) for name in header]
    limits.check_shape(0, len(given))
    if any(c == "\0" or "\ud800" <= c <= "\udfff" for name in given for c in name):
        raise InputError(
            "A column's name holds a NUL or half a character. Is the file text, and is its"
            " encoding right? UTF-16 without a byte-order mark has to be named (utf-16-le)."
        )
    reserved = set(given)
    names: dict[str, None] = {}
    for position, original in enumerate(given, 1):
        name = stem = original or f"column_{position}"
        copy = 1
        while name in names or (name != original and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def text_column(name: str, cells: Sequence[str], places: Sequence[int], unit: str) -> pl.Series:
    try:
        return pl.Series(name, cells, pl.String)
    except UnicodeEncodeError as error:
        cause = f"“{name}” holds half of a character (a lone surrogate), as a cut-off emoji leaves."
        raise RowError(places[cells.index(error.object)], cause, unit) from error
