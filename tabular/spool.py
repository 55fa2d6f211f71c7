"""A table of any length, kept in a temporary file and read a piece at a time."""

import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import polars as pl

from tabular import limits
from tabular.table import AnyTable, RowError, Table

PIECE_BYTES = 2**22
CELL_BYTES = 16  # what Polars needs for a cell, besides its text

Slot = tuple[int, int]
"""Where a frame starts in a spool, and its length there."""


class Spool:
    """Frames that are put aside. Its file has no name, and goes when the spool does."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(PIECE_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, frame: pl.DataFrame) -> Slot:
        # In the newer layout, a few rows can bring along the texts of the frame they came from.
        data = frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest())
        return self._file.seek(0, 2), self._file.write(data.getbuffer())

    def get(self, slot: Slot) -> pl.DataFrame:
        self._file.seek(slot[0])
        return pl.read_ipc_stream(self._file.read(slot[1]))


class SpooledTable(AnyTable):
    """As a `Table`, but only the rows' places are in memory."""

    def __init__(self, name: str, columns: list[str], unit: str = "row") -> None:
        self.name, self.unit = name, unit
        self.nested: str | None = None
        self.positions = {column: position for position, column in enumerate(columns)}
        """Where each column stands in the frames that are added. Cells they lack are empty."""
        self.places = pl.Series("place", [], pl.UInt32)
        self.text_bytes = 0
        self._spool = Spool()
        self._pieces: list[tuple[range, Slot]] = []

    @property
    def columns(self) -> list[str]:
        return list(self.positions)

    @property
    def size(self) -> int:
        """About how many bytes the whole would take in memory."""
        return self.text_bytes + CELL_BYTES * len(self) * len(self.positions)

    def add(self, frame: pl.DataFrame, places: pl.Series) -> None:
        """Refuses more text than a file could hold."""
        size = sum(int(cells.str.len_bytes().cast(pl.Int64).sum()) for cells in frame)
        self.text_bytes += size
        limits.check_unpacked(self.text_bytes)
        n_pieces = 1 + (size + CELL_BYTES * frame.height * frame.width) // PIECE_BYTES
        start = len(self)
        for piece in frame.iter_slices(frame.height // n_pieces + 1):
            self._pieces.append((range(start, start := start + len(piece)), self._spool.put(piece)))
        self.places.append(places.cast(pl.UInt32))

    def __iter__(self) -> Iterator[Table]:
        return (self.part(rows.start, rows.stop) for rows, _ in self._pieces)

    def part(self, start: int, stop: int) -> Table:
        places = self.places[start:stop].cast(pl.Int64).rechunk()
        frames = [
            self._frame(slot)[max(start - rows.start, 0) : start + len(places) - rows.start]
            for rows, slot in self._pieces
            if start < rows.stop and rows.start < start + len(places)
        ]
        empty = pl.DataFrame(schema=dict.fromkeys(self.positions, pl.String))
        frame = pl.concat(frames or [empty], rechunk=True)
        return Table(self.name, frame, places, self.unit, self.nested)

    def whole(self) -> Table:
        return self.part(0, len(self))

    def select(self, *expressions: pl.Expr) -> pl.DataFrame:
        pieces = self if len(self) else [self.whole()]
        return pl.concat(piece.frame.select(expressions) for piece in pieces)

    def few_values(self, most: int) -> dict[str, dict[str, int]]:
        """For each column with up to so many different filled cells, the first row of each."""
        found: dict[str, dict[str, int]] = {column: {} for column in self.positions}
        start = 0
        for piece in self:
            for column, seen in list(found.items()):
                cells = piece.frame[column]
                new = cells.is_first_distinct() & (cells.str.strip_chars() != "")
                for index in new.arg_true().head(most + 1):
                    seen.setdefault(cells[index], start + index)
                if len(seen) > most:
                    del found[column]
            start += len(piece)
        return found

    def repeating(self, columns: Iterable[str]) -> set[str]:
        """Those in which two cells have the same hash, which all but means that they are equal."""
        hashes = {column: pl.Series(dtype=pl.UInt64) for column in columns}
        found = set(hashes)
        for piece in self:
            for column in list(hashes):
                if _repeats(more := piece.frame[column].hash()):
                    del hashes[column]
                else:
                    hashes[column].append(more)
        return found - {column for column, each in hashes.items() if not _repeats(each)}

    def _frame(self, slot: Slot) -> pl.DataFrame:
        stored = self._spool.get(slot).get_columns()
        if (lacking := max(self.positions.values()) + 1 - len(stored)) > 0:
            stored += [pl.repeat("", len(stored[0]), eager=True)] * lacking
        return pl.DataFrame({column: stored[at] for column, at in self.positions.items()})


def _repeats(numbers: pl.Series) -> bool:
    ordered = numbers.sort()
    return (ordered == ordered.shift()).any()


def check_cells(table: SpooledTable) -> None:
    """Refuses texts that some database would not store. The leftmost faulty column is named."""
    causes = {
        "holds a NUL character. Remove it.": pl.all().str.contains("\0", literal=True),
        f"is longer than {limits.CELL_LENGTH:,} characters.": (
            pl.all().str.len_chars() > limits.CELL_LENGTH
        ),
    }
    faults = (
        (position, cause, piece.places.filter(faulty)[0])
        for piece in table
        for cause, test in causes.items()
        for position, faulty in enumerate(piece.frame.select(test))
        if faulty.any()
    )
    if fault := min(faults, default=None):
        position, cause, place = fault
        raise RowError(place, f"“{table.columns[position]}” {cause}", table.unit)
