"""Writing tables as CSV, xlsx, JSON Lines and Parquet, in flat memory."""

import codecs
import math
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

from tabular.batches import Batch, Batches, Cells, Rows, columns_of, in_batches
from tabular.cells import cell_text, json_text
from tabular.errors import InputError

if TYPE_CHECKING:
    import polars as pl

Texts = TypeVar("Texts", "pl.Expr", "pl.Series")

FORMATS: dict[str, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
}

Columns = Mapping[str, type]

XLSX_ROWS = 1_048_576
XLSX_COLUMNS = 16_384
XLSX_CELL_LENGTH = 32_767
XLSX_LARGEST_INTEGER = 10**15 - 1  # spreadsheets keep 15 digits
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
QUOTED = re.compile(r'[,"\r\n]')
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
    if format == "csv":
        return _csv(columns, rows, exact=exact)
    if format == "jsonl":
        return _jsonl(columns, rows)
    return _from_disk(_xlsx if format == "xlsx" else _parquet, columns, rows)


def save_table(
    path: Path,
    columns: Columns,
    rows: Rows,
    *,
    exact: bool = False,
    progress: Callable[[int], None] = lambda count: None,
) -> int:
    """Writes the whole file or leaves the path as it was. Returns the number of rows."""
    count = 0

    def counted() -> Generator[Batch, None, None]:
        nonlocal count
        for batch in in_batches(rows):
            yield batch
            progress(count := count + len(batch[0]))

    save_pieces(path, write_table(columns, Batches(counted()), format_of(path), exact=exact))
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


def unguarded(cells: Texts) -> Texts:
    """The cells of a CSV that was written here, less the guard against formulas."""
    starts = "|".join(f"\\x{ord(start):02x}" for start in FORMULA_STARTS)
    return cells.str.replace(f"^'({starts})", "$1")


def _typed(name: str, kind: type, cells: Cells) -> Cells:
    """Gives each value its column's type, so that all formats hold the same. Lists become JSON."""
    # Most columns need no change, and that can be seen without a call for each cell.
    if set(map(type, cells)) <= {kind, type(None)} and (
        kind is not float or math.isfinite(sum(filter(None, cells)))
    ):
        return cells
    special: dict[type, Callable[..., object]] = {
        str: cell_text,
        float: lambda value: float(value) if math.isfinite(value) else None,
        object: json_text,
    }
    cast = special.get(kind, kind)
    return [None if cell is None else cast(cell) for cell in cells]


def _changed(
    change: Callable[[str, type, Cells], Cells],
    columns: Columns,
    rows: Rows,
    joint: str | None = None,
) -> Iterator[list[Cells]]:
    """Each batch's columns, after `change` has had each one with its name and type."""
    for batch in in_batches(rows):
        changes = [partial(change, *column) for column in columns.items()]
        yield list(columns_of(batch, changes, joint))


def _spelled(kind: type, cells: Cells, absent: str) -> list[str]:
    """Typed cells as text. CSV and JSON spell numbers and truth alike."""
    spell = cell_text if kind is bool else str
    return [absent if cell is None else spell(cell) for cell in cells]


def _csv(columns: Columns, rows: Rows, *, exact: bool) -> Iterator[bytes]:
    """Not by the csv module, which would look at each letter of a shared cell in every row."""

    def shown(name: str, kind: type, cells: Cells) -> Cells:
        texts = _spelled(kind, _typed(name, kind, cells), "")
        # One search of the whole column mostly shows that no cell needs a look.
        whole = "\0".join(["", *texts]) if kind in (str, object) else ""
        if not exact and any(f"\0{start}" in whole for start in FORMULA_STARTS):
            texts = [_guarded(text) if text.startswith(FORMULA_STARTS) else text for text in texts]
        # With one column, a reader could take a semicolon in the texts for the separator.
        if len(columns) == 1:
            return list(map(_quoted, texts))
        if QUOTED.search(whole):
            return [_quoted(text) if QUOTED.search(text) else text for text in texts]
        return texts

    header: list[Cells] = [[name] for name in shown("", str, list(columns))]
    batches = _changed(shown, columns, rows, ",")
    if not exact:
        yield codecs.BOM_UTF8  # without it, Excel takes the file for Windows-1252
    for batch in chain([header], batches):
        yield "\r\n".join([*map(",".join, zip(*batch, strict=True)), ""]).encode()


def _guarded(text: str) -> str:
    return text if NEGATIVE_NUMBER.fullmatch(text) else f"'{text}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _jsonl(columns: Columns, rows: Rows) -> Iterator[bytes]:
    def members(name: str, kind: type, cells: Cells) -> Cells:
        cells, key = _typed(name, kind, cells), f"{json_text(name)}: "
        if kind is str:
            cells = [None if cell is None else json_text(cell) for cell in cells]
        return [key + text for text in _spelled(kind, cells, "null")]

    for batch in _changed(members, columns, rows, ", "):
        yield _unbroken("".join(f"{{{', '.join(row)}}}\n" for row in zip(*batch, strict=True)))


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
        typed = (zip(*batch, strict=True) for batch in _changed(_typed, columns, rows))
        for y, row in enumerate(chain([list(columns)], chain.from_iterable(typed))):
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
    filled = (
        pl.DataFrame(batch, schema, orient="col") for batch in _changed(_typed, columns, rows)
    )
    frames = chain([pl.DataFrame(schema=schema)], filled)
    parts: list[Path] = []
    while some := list(islice(frames, 10)):
        parts.append(path.with_name(f"{len(parts)}.parquet"))
        pl.concat(some).write_parquet(parts[-1], compression="lz4")
    pl.scan_parquet(parts, glob=False).sink_parquet(path, row_group_size=20_000)
