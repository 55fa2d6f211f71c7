"""Rows in batches of columns, so that what many rows share is worked out once."""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, repeat
from typing import Any, Self

Cells = Sequence[Any]
Rows = Iterable[Sequence[object]]


@dataclass(frozen=True)
class Shared:
    """Adjacent columns whose cells follow from a key. `keys` has one for each row."""

    keys: Sequence[Hashable]
    cells: Callable[[Any], Cells]

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def distinct(self) -> list[Hashable]:
        return list(dict.fromkeys(self.keys))

    def columns(self) -> list[Cells]:
        """With a row for each distinct key."""
        return list(zip(*map(self.cells, self.distinct), strict=True))

    def spread(self, column: Iterable[Any]) -> Cells:
        """From a cell for each distinct key to one for each row."""
        return list(map(dict(zip(self.distinct, column, strict=True)).__getitem__, self.keys))


Batch = Sequence[Cells | Shared]


class Batches:
    """It yields rows, but `tabular.write` takes the batches as they are. None of them is empty."""

    def __init__(self, batches: Generator[Batch, None, None]) -> None:
        self.batches, self.close = batches, batches.close
        self._rows = (row for batch in batches for row in zip(*columns_of(batch), strict=True))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Sequence[object]:
        return next(self._rows)


def in_batches(rows: Rows) -> Iterator[Batch]:
    return rows.batches if isinstance(rows, Batches) else transposed(rows, 1000)


def transposed(rows: Rows, size: int) -> Iterator[list[Cells]]:
    """The columns of that many rows at a time."""
    remaining = iter(rows)
    while columns := list(zip(*islice(remaining, size), strict=True)):
        yield list(columns)


def columns_of(
    batch: Batch, changes: Iterable[Callable[[Cells], Cells]] = (), joint: str | None = None
) -> Iterator[Cells]:
    """`changes` has a function for each column. With a `joint` they return texts, and the columns
    of a shared part come as one."""
    remaining = iter(changes) if changes else repeat(list)
    for part in batch:
        if not isinstance(part, Shared):
            yield next(remaining)(part)
        elif columns := [next(remaining)(column) for column in part.columns()]:
            joined = columns if joint is None else [map(joint.join, zip(*columns, strict=True))]
            yield from map(part.spread, joined)
