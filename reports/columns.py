"""A label set's labels as arrays. Items and raters are primary keys."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agreement import Ratings
from agreement.ratings import Codes, Floats, numbered
from criteria import Outcome


@dataclass(frozen=True, eq=False)
class Rows:
    item: Codes
    task: Codes
    rater: Codes

    def __len__(self) -> int:
        return len(self.item)

    def where(self, rows: NDArray[Any]) -> Self:
        arrays = {name: a[rows] for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return replace(self, **arrays)


@dataclass(frozen=True, eq=False)
class Column(Rows):
    """The labels on one outcome, a row each."""

    value: NDArray[np.object_]

    def ratings(self, outcome: Outcome) -> Ratings:
        item, rater, task = map(numbered, (self.item, self.rater, self.task))
        return Ratings.from_columns(
            item, rater, self.value, categories=outcome.categories, clusters=task
        )

    @classmethod
    def joined(cls, first: "Column", *rest: "Column") -> Self:
        columns = (vars(column).values() for column in (first, *rest))
        return cls(*map(np.concatenate, zip(*columns, strict=True)))


@dataclass(frozen=True, eq=False)
class Labels(Rows):
    """`record` is each row's position in `records`, the distinct values or answers.

    `seconds` is NaN where no time was taken. `n_examples` counts the labels that were left out
    because their raters had been shown the item as an example.
    """

    seconds: Floats
    record: Codes
    records: list[dict[str, Any]]
    n_examples: int = 0

    def column(self, name: str) -> Column:
        """The rows that have a value for an outcome."""
        return self.derive(lambda record: record.get(name))

    def derive(self, value_of: Callable[[dict[str, Any]], Any]) -> Column:
        """Calls the function once for each distinct record. Rows that get None are left out."""
        values = np.fromiter(map(value_of, self.records), object, len(self.records))
        given = np.array([value is not None for value in values], dtype=bool)
        column = Column(self.item, self.task, self.rater, values[self.record])
        return column.where(given[self.record])
