"""Reading a user's file as a table of texts."""

from pathlib import Path

from tabular import limits, parquet, workbook
from tabular.delimited import read_delimited
from tabular.errors import InputError
from tabular.nested import unnest
from tabular.records import read_json
from tabular.spool import SpooledTable, check_cells
from tabular.table import RowError, Table
from tabular.text import text_of

__all__ = ["EXTENSIONS", "Table", "is_light", "read_table", "spool_table"]

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
LIGHT = limits.Size(cells=200_000, unpacked=2**22)


def read_table(
    path: Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    name: str | None = None,
    extension: str | None = None,
) -> Table:
    """As `spool_table`, but all in memory."""
    return spool_table(path, encoding=encoding, sheet=sheet, name=name, extension=extension).whole()


def spool_table(
    path: Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    name: str | None = None,
    extension: str | None = None,
) -> SpooledTable:
    """The file's table. `name`, by default the path's, heads messages and gives the extension."""
    name = name or path.name
    try:
        table = unnest(_read(path, name, extension or Path(name).suffix.lower(), encoding, sheet))
        check_cells(table)
    except RowError as error:
        raise InputError(f"{name}, {error}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from error
    return table


def is_light(path: Path, name: str) -> bool:
    """Whether `read_table` will be done, or refuse the file, in a second or so."""
    if path.stat().st_size > LIGHT.unpacked:
        return False
    extension = Path(name).suffix.lower()
    try:
        if extension == ".parquet":
            size = parquet.check_size(path)
        elif extension != ".xlsx":
            return True
        elif workbook.declared_size(path) > LIGHT.unpacked:
            return False
        else:
            size = workbook.check_size(path)
    except (InputError, *workbook.DAMAGED):
        return True
    return size.cells <= LIGHT.cells and size.unpacked <= LIGHT.unpacked


def _read(
    path: Path, name: str, extension: str, encoding: str | None, sheet: str | None
) -> SpooledTable:
    if extension not in EXTENSIONS:
        raise InputError(f"This kind of file can't be read. Save it as {', '.join(EXTENSIONS)}.")
    if path.is_file() and not path.stat().st_size:
        raise InputError("The file is empty.")
    limits.check_file(path.stat().st_size)
    if extension == ".xlsx":
        return workbook.read_workbook(name, path, sheet)
    if extension == ".parquet":
        return parquet.read_parquet(name, path)
    with path.open("rb") as file:
        text = text_of(file, encoding)
        if "json" in extension:
            return read_json(name, text, lines=extension != ".json")
        return read_delimited(name, text)
