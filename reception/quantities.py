"""Columns of text as numbers: weights, scores and times. NaN stands for no value."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import polars as pl

from agreement.spelling import NO_VALUE
from reception.ponos import Array
from tabular.errors import InputError

# Says where a row is, given its index.
Place = Callable[[int], str]

LATEST_SECOND = 1e11  # the year 5138
SERIAL_DAYS = (32_874, 54_789)  # 1990 to 2050
SPELLED = re.compile(r"(?P<day>[\w./, -]{6,20}?)(,?\s(?P<clock>\d\d?:[\d:]{2,5}(\s[AaPp][Mm])?))?")
DAY_FIRST, MONTH_FIRST = ("%d/%m/%Y", "%d/%m/%y"), ("%m/%d/%Y", "%m/%d/%y")
DAYS = ("%d.%m.%Y", "%Y/%m/%d", "%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
CLOCKS = ("%Y %H:%M:%S", "%Y %H:%M", "%Y %I:%M:%S %p", "%Y %I:%M %p")
TWITTER = "%a %b %d %H:%M:%S %z %Y"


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
    """Since 1970, from that count, one of milliseconds or finer, or a date as people write it."""
    values = cells.cast(pl.Int64, strict=False).cast(pl.Float64)
    text = _plain(cells) if values.has_nulls() else cells
    values = _floats(text) if values.has_nulls() else values
    for _ in ("milli", "micro", "nano"):
        values = values.zip_with((values <= LATEST_SECOND).fill_null(True), values / 1000)
    written = text.filter(values.is_null()).drop_nulls().unique(maintain_order=True)
    if len(written):
        dates = pl.Series([_date(each) for each in written], dtype=pl.Float64)
        if len(others := written.filter(dates.is_null())):
            dates = dates.scatter(dates.is_null().arg_true(), _local_dates(others, cells, place))
        values = values.fill_null(text.replace_strict(written, dates, default=None))
    cause = "is neither a number of seconds nor written like 2024-03-01 14:30."
    _refuse(cells, text.is_not_null() & values.is_null(), place, cause)
    return values.to_numpy()


def refuse_serial_days(cells: pl.Series, times: pl.Series, place: Place) -> None:
    """Where a time has to be a date. As seconds, these would all be on 1 January 1970."""
    if (serial := times.is_between(*SERIAL_DAYS)).all():
        cause = "looks like a spreadsheet's count of days. Format the column as dates."
        _refuse(cells, serial.fill_null(False), place, cause)


def mostly_numbers(cells: pl.Series) -> bool:
    """Then the column is meant as numbers, and a stray cell in it is a fault."""
    text = _plain(cells).drop_nulls()
    return 2 * text.str.contains(r"^[-+]?\d*[\d.,][\d.,\s]*([eE][-+]?\d+|%)?$").sum() > len(text)


def _local_dates(texts: pl.Series, cells: pl.Series, place: Place) -> list[float | None]:
    """By the order of day and month that fits the most of them. None is guessed at."""
    readings = [[_spelled_date(text, day_first=first) for text in texts] for first in (True, False)]
    fewest = min(reading.count(None) for reading in readings)
    best, *rivals = [reading for reading in readings if reading.count(None) == fewest]
    for text, one, other in zip(texts, best, rivals[0] if rivals else best, strict=True):
        if one != other:
            cause = "may have its day or its month first. Write it like 2024-03-01 14:30."
            _refuse(cells, cells.str.strip_chars() == text, place, cause)
    return best


def _spelled_date(text: str, *, day_first: bool) -> float | None:
    if not (found := SPELLED.fullmatch(text)):
        return _parsed(text, (TWITTER,))
    day = _parsed(found["day"], (*(DAY_FIRST if day_first else MONTH_FIRST), *DAYS))
    clock = _parsed(f"1970 {found['clock'] or '0:00'}", CLOCKS)
    return None if day is None or clock is None else day + clock


@lru_cache(maxsize=2**17)
def _parsed(text: str, formats: tuple[str, ...]) -> float | None:
    for each in formats:
        with suppress(ValueError):
            return _stamp(datetime.strptime(text, each))  # noqa: DTZ007
    return None


def _plain(cells: pl.Series) -> pl.Series:
    text = cells.fill_null("").str.strip_chars().str.replace("−", "-")
    return text.set(text.str.to_lowercase().is_in(["", "none", *NO_VALUE]), None)


def _floats(text: pl.Series) -> pl.Series:
    plain = text.str.replace_all(r"\s(\d{3})", "$1").str.replace(",", ".")
    values = plain.cast(pl.Float64, strict=False)
    return values.set(~(values.abs() < 1e100).fill_null(True), None)


def _date(text: str) -> float | None:
    try:
        return _stamp(datetime.fromisoformat(text.removesuffix(" UTC")))
    except ValueError:
        return None


def _stamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _refuse(cells: pl.Series, faulty: pl.Series, place: Place, cause: str) -> None:
    if faulty.any():
        row = faulty.arg_true()[0]
        raise InputError(f"{place(row)}: {cells[row][:40]!r} in “{cells.name}” {cause}")
