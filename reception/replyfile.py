"""PONOS from a table with a row for each labelled reply."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from agreement.files import check_ids
from agreement.spelling import Scale, read_labels
from reception import ponos
from reception.ponos import Array
from reception.quantities import Place, numbers, seconds
from tabular.errors import InputError
from tabular.table import Table

SENTIMENTS = {"-1": -1, "0": 0, "1": 1, "negative": -1, "neutral": 0, "positive": 1}


def measure_table(
    table: Table,
    message: str,
    label: str,
    *,
    weight: str | None = None,
    time: str | None = None,
    early: int | None = None,
    meanings: Mapping[str, float] | None = None,
) -> tuple[pl.DataFrame, dict[str, int]]:
    """A row for each message, in the file's order, and how many rows were left out, by cause.

    `meanings` gives other labels their sentiment, or NaN for no label.
    """

    def cells(name: str) -> pl.Series:
        return table.frame[table.column(name)]

    def place(row: int) -> str:
        return f"{table.name}, {table.place(row)}"

    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    if table.column(message) == table.column(label):
        raise InputError("--message and --label must name different columns.")
    ids = cells(message).str.strip_chars()
    sentiment = _sentiments(cells(label).str.strip_chars(), meanings or {}, place)
    given = (ids != "").to_numpy()
    if not given.any():
        raise InputError(f"{table.name} names no message in “{table.column(message)}”.")
    if np.isnan(sentiment[given]).all():
        raise InputError(f"{table.name} holds no labels in “{table.column(label)}”.")
    check_ids(table, ids.alias("item").to_frame().with_row_index("row"))

    names = ids.filter(given).unique(maintain_order=True)
    codes = ids.filter(given).cast(pl.Enum(names)).to_physical().to_numpy().astype(np.intp)
    sentiment, size = sentiment[given], len(names)
    found = ponos.measure(codes, sentiment, size)
    if weight:
        weights = numbers(cells(weight), place)[given]
        found["weighted"] = ponos.weighted(codes, sentiment, weights, size)
    if time and early:
        times = seconds(cells(time), place)[given]
        found["early"] = ponos.early(codes, sentiment, times, early, size)
    left_out = {
        "Replies with no label": int(np.isnan(sentiment).sum()),
        "Rows that reply to no message": int((~given).sum()),
    }
    return pl.DataFrame({"message": names, **found}), left_out


def _sentiments(cells: pl.Series, meanings: Mapping[str, float], place: Place) -> Array:
    def read(cell: str) -> float:
        for known in filter(None, (meanings, SENTIMENTS)):
            try:
                reading = read_labels({cell: 1}, Scale(categories=list(known)), str)
            except InputError:
                continue
            by_label = dict(zip(reading.categories or (), known.values(), strict=True))
            return np.nan if (found := reading.labels[cell]) is None else float(by_label[found])
        raise InputError(
            f"{place((cells == cell).arg_true()[0])}: the label {cell[:40]!r} is none of"
            f" {', '.join(SENTIMENTS)}. Say what it means with --map, as in --map angry=-1."
        )

    values = {cell: read(cell) for cell in cells.unique(maintain_order=True)}
    return cells.replace_strict(values, return_dtype=pl.Float64).to_numpy()
