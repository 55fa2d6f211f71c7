"""How large a user's file may be. docs/limits.md states these."""

from typing import NamedTuple

from tabular.errors import InputError

FILE_BYTES = 2**30
UNPACKED_BYTES = 2**31
PACKING_RATIO, ANY_RATIO_BYTES = 500, 2**26
LINE_BYTES = 2**24
COLUMNS = 1_000
CELLS = 100_000_000
CELL_LENGTH = 1_000_000
NESTING = 100


class Size(NamedTuple):
    """Of a packed table."""

    cells: int
    unpacked: int


def check_shape(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(f"The table has more than {COLUMNS:,} columns. Remove some.")
    if rows * columns > CELLS:
        raise InputError(f"The table has more than {CELLS:,} cells. Remove rows or columns.")


def check_file(size: int, name: str = "The file") -> None:
    if size > FILE_BYTES:
        raise InputError(f"{name} is larger than {in_units(FILE_BYTES)}. Split it.")


def check_unpacked(size: float) -> None:
    """For packed bytes, and for texts that a file holds once and uses in many cells."""
    if size > UNPACKED_BYTES:
        raise InputError(f"It unpacks to over {in_units(UNPACKED_BYTES)}. Split it.")


def check_packing(name: str, packed: int, unpacked: int) -> None:
    """For a dump, which is read as a stream and may be of any size."""
    if unpacked > max(ANY_RATIO_BYTES, PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to over {PACKING_RATIO} times its size, as no real comments do. "
            "If it is sound, unpack it first."
        )


def in_units(size: int) -> str:
    unit, name = (2**30, "GiB") if size >= 2**30 else (2**20, "MiB")
    return f"{size / unit:,.2f}".rstrip("0").rstrip(".") + f" {name}"
