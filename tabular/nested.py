"""Spreading a column of lists, such as a thread's replies, to one row an object."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from tabular import limits
from tabular.records import DECODER, from_records
from tabular.table import Table, distinct_names

NAMES = ("replies", "items")


def unnest(table: Table) -> Table:
    """Works on JSON text, which is how every format's lists reach a table."""
    named = [column for column in table.frame if column.name.casefold() in NAMES]
    counted = {column.name: counts for column in named if (counts := _count_objects(column))}
    if len(counted) != 1:
        return table
    [(name, counts)] = counted.items()
    children = from_records(table.name, _objects(table, name), table.unit)
    limits.check_shape(len(children), len(children.columns) + len(table.columns) - 1)
    owners = pl.Series([index for index, count in enumerate(counts) for _ in range(count)])
    taken = {column.casefold() for column in children.columns}
    parents = [column.gather(owners) for column in table.frame if column.name != name]
    titles = [f"parent_{c.name}" if c.name.casefold() in taken else c.name for c in parents]
    columns = zip(
        [*parents, *children.frame], distinct_names(titles + children.columns), strict=True
    )
    frame = pl.DataFrame([column.alias(title) for column, title in columns])
    return replace(children, frame=frame, nested=name)


def _count_objects(column: pl.Series) -> list[int]:
    """How many rows each cell makes, or nothing if this is not a column of lists of objects."""
    counts, found = [], False
    for cell in column:
        try:
            value = DECODER.decode(cell or "[]")
        except (ValueError, RecursionError):
            return []
        if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
            return []
        found = found or any(value)
        counts.append(len(value) or 1)
    return counts if found else []


def _objects(table: Table, name: str) -> Iterator[tuple[int, Any]]:
    # A row with an empty list stays, with empty cells, so that none vanishes unseen.
    for number, cell in zip(table.places, table.frame[name], strict=True):
        for entry in DECODER.decode(cell or "[]") or [{}]:
            yield number, entry
