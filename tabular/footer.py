"""What a Parquet file's footer says about its size, which Polars does not tell.

The footer is a FileMetaData of parquet.thrift, in Thrift's compact protocol.
"""

import os
from io import BytesIO
from pathlib import Path
from typing import Any

from tabular.limits import Size

LONGEST_FOOTER = 2**26
TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT = range(1, 13)
ROW_GROUPS, COLUMN_CHUNKS, CHUNK_METADATA, N_VALUES, UNCOMPRESSED_SIZE = 4, 1, 3, 5, 6
DAMAGE = (OSError, ValueError, LookupError, TypeError, RecursionError)


def declared_size(path: Path) -> Size:
    """Each value in a list counts as a cell. Raises one of `DAMAGE`."""
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        if (length := int.from_bytes(file.read(4), "little")) > LONGEST_FOOTER:
            raise ValueError("No footer is so long.")
        file.seek(-8 - length, os.SEEK_END)
        groups = _value(BytesIO(file.read(length)), STRUCT)[ROW_GROUPS]
    chunks = [chunk[CHUNK_METADATA] for group in groups for chunk in group[COLUMN_CHUNKS]]
    return Size(*(sum(chunk[key] for chunk in chunks) for key in (N_VALUES, UNCOMPRESSED_SIZE)))


def _value(data: BytesIO, kind: int) -> Any:
    """A struct is a dict by field number. Integers are taken to be positive."""
    if kind in (I16, I32, I64):
        return _varint(data) >> 1
    if kind in (TRUE, FALSE, BYTE):
        return data.read(1)[0]
    if kind in (DOUBLE, BINARY):
        return data.read(8 if kind == DOUBLE else _varint(data) % LONGEST_FOOTER)
    if kind in (LIST, SET):
        count, kind = divmod(data.read(1)[0], 16)
        count = _varint(data) if count == 15 else count
        if count > len(data.getbuffer()) - data.tell():
            raise ValueError("The list is longer than the footer.")
        return [_value(data, kind) for _ in range(count)]
    if kind != STRUCT:
        raise ValueError("Parquet has no such type.")
    fields, number = {}, 0
    while head := data.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _varint(data) >> 1
        fields[number] = kind == TRUE if kind in (TRUE, FALSE) else _value(data, kind)
    return fields


def _varint(data: BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = data.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError("The number does not end.")
