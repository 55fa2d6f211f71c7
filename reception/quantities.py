"""Columns of text as numbers: weights, scores and times. NaN stands for no value."""

from collections.abc import Callable
from datetime import UTC, datetime

import polars as pl

from agreement.spelling import NO_VALUE
from reception.ponos import Array
from tabular.errors import InputError

# Says where a row is, given its index.
Place = Callable[[int], str]

LATEST_SECOND = 1e11  # the year 5138


def numbers(cells: pl.Series, place: Place) -> Array:
    if not (whole := cells.cast(pl.Int64, strict=False)).has_nulls():
        return whole.cast(pl.Float64).to_numpy()
    text = _plain(cells)
    values = _floats(text)
    _refuse(cells, text.is_not_null() & values.is_null(), place, "is not a number.")
    # 1.234 is a fraction or a count of votes. Another cell's decimals show which.
    doubtful = text.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    for mark in ".,":
        marked = text.str.contains(mark, literal=True)
        if not (marked & ~doubtful).any():
            cause = "may be thousands or a fraction. Write it as 1234, or as 1.2340."
            _refuse(cells, marked & doubtful, place, cause)
    return values.to_numpy()


def seconds(cells: pl.Series, place: Place) -> Array:
    """Since 1970, from that count, one of milliseconds or finer, or a date in ISO 8601."""
    values = cells.cast(pl.Int64, strict=False).cast(pl.Float64)
    text = _plain(cells) if values.has_nulls() else cells
    values = _floats(text) if values.has_nulls() else values
    for _ in ("milli", "micro", "nano"):
        values = values.zip_with((values <= LATEST_SECOND).fill_null(True), values / 1000)
    written = text.filter(values.is_null()).drop_nulls().unique()
    if len(written):
        dates = pl.Series([_date(each) for each in written], dtype=pl.Float64)
        values = values.fill_null(text.replace_strict(written, dates, default=None))
    cause = "is neither a number of seconds nor written like 2024-03-01 14:30."
    _refuse(cells, text.is_not_null() & values.is_null(), place, cause)
    return values.to_numpy()


def _plain(cells: pl.Series) -> pl.Series:
    text = cells.fill_null("").str.strip_chars().str.replace("−", "-")
    return text.set(text.str.to_lowercase().is_in(["", "none", *NO_VALUE]), None)


def _floats(text: pl.Series) -> pl.Series:
    plain = text.str.replace_all(r"\s(\d{3})", "$1").str.replace(",", ".")
    values = plain.cast(pl.Float64, strict=False)
    return values.set(~(values.abs() < 1e100).fill_null(True), None)


def _date(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _refuse(cells: pl.Series, faulty: pl.Series, place: Place, cause: str) -> None:
    if faulty.any():
        row = faulty.arg_true()[0]
        raise InputError(f"{place(row)}: {cells[row][:40]!r} in “{cells.name}” {cause}")
