"""Reading xlsx."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from tabular import grid, limits
from tabular.cells import cell_text
from tabular.errors import InputError, did_you_mean
from tabular.table import Table

DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
FILLED_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^<>/]*>')
FILLED_ROW = re.compile(rb' r="[A-Z]{1,3}(\d{1,9})"[^<>/]*>')


def read_workbook(name: str, path: Path, sheet: str | None) -> Table:
    try:
        _check_size(path)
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
        _check_size(path)
        with path.open("rb") as file:
            return _visible(CalamineWorkbook.from_filelike(file))
    except (*DAMAGED, InputError):
        return []


def _visible(book: CalamineWorkbook) -> list[str]:
    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def _check_size(path: Path) -> None:
    """The reader holds a sheet's whole rectangle, which one stray cell can make vast."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(f"The workbook unpacks to over {limits.UNPACKED_BYTES >> 30} GiB.")
        for part in archive.namelist():
            if "worksheets/" not in part:
                continue
            rows, letters = 0, {b"A"}
            with archive.open(part) as xml:
                block = b""
                while more := xml.read(2**22):
                    block = block[-200:] + more
                    letters.update(FILLED_COLUMN.findall(block))
                    rows = max(rows, *map(int, FILLED_ROW.findall(block)), 0)
            last = max(letters, key=lambda column: (len(column), column)).decode()
            try:
                limits.check_shape(rows, xl_cell_to_rowcol(f"{last}1")[1] + 1)
            except InputError as error:
                raise InputError(f"A sheet reaches to cell {last}{rows}. {error}") from error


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
