"""Reading xlsx."""

import re
import zipfile
import zlib
from bisect import bisect
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from tabular import grid, limits
from tabular.cells import cell_text
from tabular.errors import InputError, did_you_mean
from tabular.limits import Size
from tabular.spool import SpooledTable

DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
FILLED_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^<>/]*>')
FILLED_ROW = re.compile(rb' r="[A-Z]{1,3}(\d{1,9})"[^<>/]*>')
SHARED_USE = re.compile(rb' t="s"[^<>/]*>\s*<(?:x:)?v>(\d{1,9})<')
SHARED_END = re.compile(rb"</(?:x:)?si>|<(?:x:)?si/>")


def read_workbook(name: str, path: Path, sheet: str | None) -> SpooledTable:
    try:
        check_size(path)
        with path.open("rb") as file:
            chosen = _choose(CalamineWorkbook.from_filelike(file), sheet)
    except DAMAGED as error:
        raise InputError(
            "The file is not an xlsx workbook, or it is damaged or has a password."
        ) from error
    return grid.build_table(name, *grid.split_header(_rows(chosen)))


def sheet_names(path: Path) -> list[str]:
    """Of the visible sheets. There are none where the file is no workbook."""
    try:
        check_size(path)
        with path.open("rb") as file:
            return _visible(CalamineWorkbook.from_filelike(file))
    except (*DAMAGED, InputError):
        return []


def _visible(book: CalamineWorkbook) -> list[str]:
    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def declared_size(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(part.file_size for part in archive.infolist())


def check_size(path: Path) -> Size:
    """The reader holds each sheet's whole rectangle, which one stray cell can make vast, and
    copies a shared text into every cell that uses it."""
    limits.check_unpacked(unpacked := declared_size(path))
    with zipfile.ZipFile(path) as archive:
        lengths, cells = _shared_lengths(archive), 0
        for part in archive.namelist():
            if "worksheets/" not in part:
                continue
            rows, letters = 0, {b"A"}
            for _, block in _blocks(archive, part):
                letters.update(FILLED_COLUMN.findall(block))
                rows = max(rows, *map(int, FILLED_ROW.findall(block)), 0)
                uses = map(int, SHARED_USE.findall(block))
                unpacked += sum(lengths[index] for index in uses if index < len(lengths))
                limits.check_unpacked(unpacked)
            last = max(letters, key=lambda column: (len(column), column)).decode()
            columns = xl_cell_to_rowcol(f"{last}1")[1] + 1
            try:
                limits.check_shape(0, columns)
                limits.check_shape(cells := cells + rows * columns, 1)
            except InputError as error:
                raise InputError(f"A sheet reaches to cell {last}{rows}. {error}") from error
    return Size(cells, unpacked)


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    ends = [0]
    for part in archive.namelist():
        if part.lower().endswith("sharedstrings.xml"):
            for start, block in _blocks(archive, part):
                found = [start + each.end() for each in SHARED_END.finditer(block)]
                ends += found[bisect(found, ends[-1]) :]
    return [after - before for before, after in pairwise(ends)]


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, bytes]]:
    """Each with its place. They overlap, so that every tag is whole in one of them."""
    with archive.open(part) as xml:
        block = b""
        while more := xml.read(2**22):
            block = block[-200:] + more
            yield xml.tell() - len(block), block


def _choose(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    """The named sheet, or else the only visible one with rows of data."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted:
        for title in book.sheet_names:
            if title.strip().casefold() == wanted.strip().casefold():
                return load(title)
        raise InputError(f"There is no sheet “{wanted}”. {did_you_mean(wanted, book.sheet_names)}")
    filled = [sheet for sheet in map(load, _visible(book)) if sheet.height]
    # A few lines in one column are a read-me, unless there is nothing else.
    tables = [s for s in filled if s.width > 1 or s.height > grid.TITLE_ROWS] or filled
    if len(tables) > 1:
        titles = ", ".join(sheet.name for sheet in tables)
        raise InputError(f"Several sheets hold data. Name one of them: {titles}.")
    if not tables:
        raise InputError("The file is empty.")
    return tables[0]


def _rows(sheet: CalamineSheet) -> Iterator[grid.Row]:
    if sheet.height:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [cell_text(cell) for cell in cells]
