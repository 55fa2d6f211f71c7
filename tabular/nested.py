"""Spreading a column of lists, such as a thread's replies, to one row an object."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tabular import limits
from tabular.records import DECODER, from_records
from tabular.spool import SpooledTable
from tabular.table import distinct_names

NAMES = ("replies", "items")


def unnest(table: SpooledTable) -> SpooledTable:
    """Works on JSON text, which is how every format's lists reach a table."""
    named = [name for name in table.columns if name.casefold() in NAMES]
    counted = {name: counts for name in named if (counts := _count_objects(table, name))}
    if len(counted) != 1:
        return table
    [(name, counts)] = counted.items()
    children = from_records(table.name, _objects(table, name), table.unit)
    limits.check_shape(len(children), len(children.columns) + len(table.columns) - 1)
    taken = {column.casefold() for column in children.columns}
    parents = [column for column in table.columns if column != name]
    titles = [f"parent_{column}" if column.casefold() in taken else column for column in parents]
    spread = SpooledTable(table.name, distinct_names(titles + children.columns), table.unit)
    spread.nested, each = name, iter(counts)
    for piece in table:
        owners = pl.Series([index for index in range(len(piece)) for _ in range(next(each))])
        own = children.part(len(spread), len(spread) + len(owners))
        cells = [*(piece.frame[column].gather(owners) for column in parents), *own.frame]
        spread.add(pl.DataFrame(dict(zip(spread.columns, cells, strict=True))), own.places)
    return spread


def _count_objects(table: SpooledTable, name: str) -> list[int]:
    """How many rows each cell makes, or nothing if this is not a column of lists of objects."""
    counts, found = [], False
    for _, cell in _cells(table, name):
        try:
            value = DECODER.decode(cell or "[]")
        except (ValueError, RecursionError):
            return []
        if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
            return []
        found = found or any(value)
        counts.append(len(value) or 1)
    return counts if found else []


def _objects(table: SpooledTable, name: str) -> Iterator[tuple[int, Any]]:
    # A row with an empty list stays, with empty cells, so that none vanishes unseen.
    for number, cell in _cells(table, name):
        for entry in DECODER.decode(cell or "[]") or [{}]:
            yield number, entry


def _cells(table: SpooledTable, name: str) -> Iterator[tuple[int, str]]:
    for piece in table:
        yield from zip(piece.places, piece.frame[name], strict=True)
