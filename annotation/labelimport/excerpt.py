"""The part of a large file of labels that its columns are matched on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabular.spool import SpooledTable
    from tabular.table import Table

FIRST_ROWS = 1000
FIRST_BYTES = 2**20


@dataclass(frozen=True)
class Excerpt:
    n_rows: int  # of the whole file
    cells: dict[str, list[str]]
    places: list[int]
    unit: str

    def table(self, name: str) -> "Table":
        import polars as pl

        from tabular.table import Table

        frame = pl.DataFrame(self.cells, dict.fromkeys(self.cells, pl.String))
        return Table(name, frame, pl.Series(self.places, dtype=pl.Int64), self.unit)


def excerpt_of(table: "SpooledTable") -> Excerpt:
    """The first rows, and a row for each label or group that first comes later."""
    from annotation.labelimport.reading import MAX_GROUPS

    n_first = min(FIRST_ROWS, 1 + len(table) * FIRST_BYTES // max(table.size, 1))
    found = table.few_values(MAX_GROUPS).values()
    wanted = sorted({*range(n_first), *(row for rows in found for row in rows.values())})
    cells: dict[str, list[str]] = {column: [] for column in table.columns}
    places, start = [], 0
    for piece in table:
        if here := [row - start for row in wanted if 0 <= row - start < len(piece)]:
            places += piece.places.gather(here).to_list()
            for column in piece.frame[here]:
                cells[column.name] += column.to_list()
        start += len(piece)
    return Excerpt(len(table), cells, places, table.unit)
