"""From a sheet's rows of cells to a table: finding the header, leaving out empty rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from math import isclose
from statistics import mode

import polars as pl

from tabular import limits
from tabular.errors import InputError
from tabular.spool import SpooledTable
from tabular.table import distinct_names, text_column

Row = tuple[int, list[str]]
"""A row's number and its cells."""

SAMPLE_ROWS = 200
TITLE_ROWS = 12
BATCH_CELLS = 50_000
NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def is_word(cell: str) -> bool:
    return len(cell.split()) == 1


def could_be_header(cells: list[str]) -> bool:
    names = [cell for cell in cells if cell.strip()]
    return not NUMBER.fullmatch(names[0]) and all(len(name) <= 200 for name in names)


def find_header(sample: list[Row]) -> int:
    """The header's index among the first filled rows. Titles and notes above it are narrower."""
    reach = [max(i for i, cell in enumerate(cells) if cell.strip()) for _, cells in sample]
    usual = mode(reversed(reach))
    first = [cell for cell in sample[0][1] if cell.strip()]
    if len(first) == 1 and first[0].startswith("# ") and len(sample) > 1:
        return 1 + find_header(sample[1:])
    for index in range(1, min(len(sample), TITLE_ROWS + 1)):
        number, cells = sample[index]
        if reach[index] < usual or not could_be_header(cells):
            continue
        gap = number > sample[index - 1][0] + 1
        words = all(is_word(cell) for cell in cells if cell.strip())
        if reach[index] > max(reach[:index]):
            if len(first) == 1:
                # Beside one column of texts, a second cell is more likely a remark than a header.
                found = gap or words or usual > reach[0]
            else:
                # A row that an unquoted comma has widened is no header either.
                named = usual > max(reach[:index]) and not any(c.startswith(" ") for c in cells)
                found = named and (gap or heads_numbers(sample[index:]))
        else:
            # No wider than the rows above: a lone column under its title, or notes with values.
            titled = gap and len(first) == 1 and not is_word(first[0])
            lone = words and max(reach) == reach[0]
            found = titled and (lone or heads_numbers(sample[index:]))
        if found:
            return index
    return 0


def heads_numbers(rows: list[Row]) -> bool:
    """Whether the first row has a name above a column of numbers, as only a header does."""
    (_, header), *body = rows
    return bool(body) and any(
        not NUMBER.fullmatch(name) and all(i < len(c) and NUMBER.fullmatch(c[i]) for _, c in body)
        for i, name in enumerate(header)
    )


def split_header(rows: Iterable[Row]) -> tuple[list[str], Iterator[Row]]:
    """The header, and the filled rows below it."""
    rest = filled_rows(rows)
    sample = list(islice(rest, SAMPLE_ROWS))
    if not sample:
        raise InputError("The file is empty.")
    limits.check_shape(0, max(sum(map(bool, cells)) for _, cells in sample))
    index = find_header(sample)
    return sample[index][1], chain(sample[index + 1 :], rest)


def build_table(name: str, header: list[str], rows: Iterator[Row]) -> SpooledTable:
    """A table of rows that are each as long as the header."""
    names = distinct_names(header)
    table = SpooledTable(name, names)
    if len(header) > 1:  # files that were joined end to end repeat their header
        rows = (row for row in rows if row[1] != header)
    while batch := list(islice(rows, BATCH_CELLS // len(names))):
        numbers, cells = zip(*batch, strict=True)
        columns = zip(names, zip(*cells, strict=True), strict=True)
        frame = pl.DataFrame([text_column(n, c, numbers, "row") for n, c in columns])
        table.add(frame, pl.Series(numbers))
        limits.check_shape(len(table), len(names))
    return finish_table(table, header)


def finish_table(table: SpooledTable, header: list[str]) -> SpooledTable:
    """Names the columns, and leaves out nameless empty ones and a last row of totals."""
    table.positions = {name: at for at, name in enumerate(distinct_names(header))}
    if nameless := [name for name, at in table.positions.items() if not header[at].strip()]:
        for filled in table.select((pl.col(nameless).str.strip_chars() != "").any()):
            if not filled.any():
                del table.positions[filled.name]
    if _ends_with_total(table):
        table.places = table.places[:-1]
    return table


def _ends_with_total(table: SpooledTable) -> bool:
    """Whether the last row is the word Total with the sums of the columns above it."""
    if len(table) < 3:
        return False
    last = table.part(len(table) - 1, len(table)).frame
    label, *sums = [column.name for column in last if column[0].strip()]
    if not sums or not TOTAL.fullmatch(last[label][0]):
        return False
    numbers = table.select(pl.col(sums).cast(pl.Float64, strict=False))
    return all(n[-1] is not None and isclose(n[-1], float(n[:-1].sum())) for n in numbers)
