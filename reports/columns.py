"""A label set's labels as arrays."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agreement import Ratings
from agreement.ratings import Codes
from criteria import Outcome


@dataclass(frozen=True, eq=False)
class Column:
    """The labels on one outcome, a row each. Items and raters are primary keys."""

    item: Codes
    task: Codes
    rater: Codes
    value: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.item)

    def where(self, rows: NDArray[Any]) -> Self:
        return replace(self, **{name: array[rows] for name, array in vars(self).items()})

    def ratings(self, outcome: Outcome) -> Ratings:
        return Ratings.from_columns(
            self.item, self.rater, self.value, categories=outcome.categories, clusters=self.task
        )


@dataclass(frozen=True, eq=False)
class Labels:
    """`codes` holds, for each outcome, each row's position in that outcome's `values`."""

    item: Codes
    task: Codes
    rater: Codes
    codes: dict[str, NDArray[np.int32]]
    values: dict[str, list[Any]]

    def __len__(self) -> int:
        return len(self.item)

    def where(self, rows: NDArray[Any]) -> "Labels":
        codes = {name: codes[rows] for name, codes in self.codes.items()}
        return Labels(self.item[rows], self.task[rows], self.rater[rows], codes, self.values)

    def column(self, outcome: str) -> Column:
        """The rows that have a value for an outcome."""
        codes, values = self.codes[outcome], np.array(self.values[outcome], dtype=object)
        given = np.array([value is not None for value in values], dtype=bool)
        return Column(self.item, self.task, self.rater, values[codes]).where(given[codes])
