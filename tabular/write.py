"""Writing tables as CSV, xlsx, JSON Lines and Parquet, in flat memory."""

import codecs
import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tabular.cells import cell_text, json_text
from tabular.errors import InputError

if TYPE_CHECKING:
    import polars as pl

FORMATS: dict[str, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
}

Columns = Mapping[str, type]
Rows = Iterable[Sequence[object]]

XLSX_ROWS = 1_048_576
XLSX_COLUMNS = 16_384
XLSX_CELL_LENGTH = 32_767
XLSX_LARGEST_INTEGER = 10**15 - 1  # spreadsheets keep 15 digits
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def format_of(path: Path | str) -> str:
    """The format that a file's extension stands for."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in FORMATS:
        endings = ", ".join(f".{known}" for known in FORMATS)
        raise InputError(f"{Path(path).name}: the name has to end in one of {endings}.")
    return format


def write_table(
    columns: Columns, rows: Rows, format: str, *, exact: bool = False
) -> Iterator[bytes]:
    """The file's bytes, piece by piece.

    A column's type is str, int, float, bool or object (lists and dicts). An `exact` CSV is for
    programs: it has no byte-order mark and no guard against formulas. xlsx and Parquet are built
    in a temporary folder, so any error comes before their first piece.
    """
    if format not in FORMATS:
        raise InputError(f"“{format}” is not a format. Choose from: {', '.join(FORMATS)}.")
    rows = _typed(columns, rows, keep_objects=format == "jsonl")
    if format == "csv":
        return _csv(columns, rows, exact=exact)
    if format == "jsonl":
        return _jsonl(columns, rows)
    return _from_disk(_xlsx if format == "xlsx" else _parquet, columns, rows)


def save_table(path: Path, columns: Columns, rows: Rows, *, exact: bool = False) -> int:
    """Writes the whole file or leaves the path as it was. Returns the number of rows."""
    count = 0

    def counted() -> Iterator[Sequence[object]]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    save_pieces(path, write_table(columns, counted(), format_of(path), exact=exact))
    return count


def save_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder, "table")
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror or error}.") from error


def json_lines(frames: Iterable["pl.DataFrame"]) -> Iterator[bytes]:
    """As `write_table`, several times as fast, for rows that are in frames already."""
    for frame in frames:
        for batch in frame.iter_slices(5_000):
            yield _unbroken(batch.write_ndjson())


def unguarded(cells: "pl.Series") -> "pl.Series":
    """The cells of a CSV that was written here, less the guard against formulas."""
    starts = "|".join(f"\\x{ord(start):02x}" for start in FORMULA_STARTS)
    return cells.str.replace(f"^'({starts})", "$1")


def _typed(columns: Columns, rows: Rows, *, keep_objects: bool) -> Rows:
    """Gives each value its column's type, so that all formats hold the same."""
    special: dict[type, Callable[..., object]] = {
        str: cell_text,
        float: lambda value: float(value) if math.isfinite(value) else None,
        object: (lambda value: value) if keep_objects else json_text,
    }

    def typed(kind: type, cells: Sequence[object]) -> Iterable[object]:
        if kind in (str, int, bool) and set(map(type, cells)) <= {kind, type(None)}:
            return cells
        cast = special.get(kind, kind)
        # By identity, so that a list which many rows share is encoded once.
        distinct = dict(zip(map(id, cells), cells, strict=True))
        done = {key: None if cell is None else cast(cell) for key, cell in distinct.items()}
        return map(done.__getitem__, map(id, cells))

    return _by_column(typed, columns, rows)


def _by_column(
    change: Callable[[type, Sequence[object]], Iterable[object]], columns: Columns, rows: Rows
) -> Rows:
    """Most columns need no change, and that can be seen without a call for each cell."""
    for batch in _batches(rows, 1_000):
        cells = zip(columns.values(), zip(*batch, strict=True), strict=True)
        yield from zip(*starmap(change, cells), strict=True)


def _batches(rows: Rows, size: int) -> Iterator[list[Sequence[object]]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch


def _csv(columns: Columns, rows: Rows, *, exact: bool) -> Iterator[bytes]:
    def shown(value: object) -> object:
        if isinstance(value, bool):
            return cell_text(value)
        if exact or not isinstance(value, str) or not value.startswith(FORMULA_STARTS):
            return value
        return value if NEGATIVE_NUMBER.fullmatch(value) else f"'{value}"

    def all_shown(kind: type, cells: Sequence[object]) -> Iterable[object]:
        if kind in (int, float):
            return cells
        return map({cell: shown(cell) for cell in set(cells)}.__getitem__, cells)

    if not exact:
        yield codecs.BOM_UTF8  # without it, Excel takes the file for Windows-1252
    header = [shown(name) for name in columns]
    for batch in _batches(chain([header], _by_column(all_shown, columns, rows)), 1_000):
        buffer = io.StringIO()
        # With one column, a reader could take a semicolon in the texts for the separator.
        writer = csv.writer(
            buffer, quoting=csv.QUOTE_ALL if len(columns) == 1 else csv.QUOTE_MINIMAL
        )
        writer.writerows(batch)
        yield buffer.getvalue().encode()


def _jsonl(columns: Columns, rows: Rows) -> Iterator[bytes]:
    for batch in _batches(rows, 1_000):
        text = "".join(json_text(dict(zip(columns, row, strict=True))) + "\n" for row in batch)
        yield _unbroken(text)


def _unbroken(lines: str) -> bytes:
    for character in "\x85\u2028\u2029":  # legal in JSON, but str.splitlines() breaks at them
        lines = lines.replace(character, f"\\u{ord(character):04x}")
    return lines.encode()


def _from_disk(
    build: Callable[[Path, Columns, Rows], None], columns: Columns, rows: Rows
) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        build(path, columns, rows)
        with path.open("rb") as file:
            while piece := file.read(2**16):
                yield piece


def _xlsx(path: Path, columns: Columns, rows: Rows) -> None:
    import xlsxwriter

    advice = "Choose CSV, JSON Lines or Parquet."
    if len(columns) > XLSX_COLUMNS:
        raise InputError(f"xlsx holds at most {XLSX_COLUMNS:,} columns. {advice}")
    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for y, row in enumerate(chain([list(columns)], rows)):
            if y == XLSX_ROWS:
                raise InputError(f"xlsx holds at most {XLSX_ROWS - 1:,} rows. {advice}")
            for x, value in enumerate(row):
                if isinstance(value, int) and abs(value) > XLSX_LARGEST_INTEGER:
                    value = str(value)
                if not isinstance(value, str):
                    sheet.write(y, x, value)
                elif value and sheet.write_string(y, x, value):
                    raise InputError(
                        f"Row {y + 1}: “{list(columns)[x]}” is longer than the"
                        f" {XLSX_CELL_LENGTH:,} characters that an xlsx cell holds. {advice}"
                    )


def _parquet(path: Path, columns: Columns, rows: Rows) -> None:
    import polars as pl

    schema = pl.Schema({name: str if kind is object else kind for name, kind in columns.items()})
    # Polars would pull rows from a thread of its own, where the caller's database cursor can't be
    # used. So they go to disk here, and it streams them from there.
    parts = []
    for number, batch in enumerate(chain([[]], _batches(rows, 20_000))):
        parts.append(path.with_name(f"{number}.parquet"))
        pl.DataFrame(batch, schema, orient="row").write_parquet(parts[-1], compression="lz4")
    pl.scan_parquet(parts, glob=False).sink_parquet(path, row_group_size=20_000)
