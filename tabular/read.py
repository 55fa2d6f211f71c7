"""Reading a user's file as a table of texts."""

import re
from pathlib import Path

from tabular import limits
from tabular.delimited import read_delimited
from tabular.errors import InputError
from tabular.nested import unnest
from tabular.parquet import read_parquet
from tabular.records import read_json
from tabular.table import RowError, Table, check_cells
from tabular.text import decode
from tabular.workbook import read_workbook

__all__ = ["EXTENSIONS", "Table", "read_table"]

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
FENCED = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)  # as pasted from a chat


def read_table(
    path: Path, *, encoding: str | None = None, sheet: str | None = None, name: str | None = None
) -> Table:
    """The file's table. `name`, by default the path's, picks the format and heads messages."""
    name = name or path.name
    try:
        table = unnest(_read(path, name, encoding, sheet))
        check_cells(table)
    except RowError as error:
        raise InputError(f"{name}, {error}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from error
    return table


def _read(path: Path, name: str, encoding: str | None, sheet: str | None) -> Table:
    extension = Path(name).suffix.lower()
    if extension not in EXTENSIONS:
        raise InputError(f"This kind of file can't be read. Save it as {', '.join(EXTENSIONS)}.")
    if path.is_file() and not path.stat().st_size:
        raise InputError("The file is empty.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise InputError(f"The file is larger than {limits.FILE_BYTES >> 30} GiB. Split it.")
    if extension == ".xlsx":
        return read_workbook(name, path, sheet)
    if extension == ".parquet":
        return read_parquet(name, path)
    text = decode(path.read_bytes(), encoding)
    if text.startswith("```") and (fenced := FENCED.fullmatch(text)):
        text = fenced[1]
    if "json" in extension:
        return read_json(name, text, lines=extension != ".json")
    return read_delimited(name, text)
