"""How large a user's table may be."""

from tabular.errors import InputError

FILE_BYTES = 2**30
UNPACKED_BYTES = 2**31
COLUMNS = 1_000
CELLS = 100_000_000
CELL_LENGTH = 1_000_000
NESTING = 100


def check_shape(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(f"The table has more than {COLUMNS:,} columns. Remove some.")
    if rows * columns > CELLS:
        raise InputError(f"The table has more than {CELLS:,} cells. Remove rows or columns.")
