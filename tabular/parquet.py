"""Reading Parquet."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tabular import footer, limits
from tabular.cells import cell_text
from tabular.errors import InputError
from tabular.spool import SpooledTable
from tabular.table import distinct_names

DAMAGED = "The file is not Parquet, or it is damaged or cut off."
BATCH_CELLS = 250_000


def read_parquet(name: str, path: Path) -> SpooledTable:
    check_size(path)
    table, unpacked = SpooledTable(name, []), 0.0
    for frame in _frames(path):
        limits.check_unpacked(unpacked := unpacked + sum(map(_text_bytes, frame)))
        table.positions = {title: at for at, title in enumerate(distinct_names(frame.columns))}
        texts = [_texts(frame.to_series(at).alias(title)) for title, at in table.positions.items()]
        table.add(pl.DataFrame(texts), pl.int_range(len(frame), eager=True) + len(table) + 1)
    return table


def _frames(path: Path) -> Iterator[pl.DataFrame]:
    """At least one, which may be empty."""
    try:
        source = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        width = len(distinct_names(source.collect_schema()))
        limits.check_shape(height := source.select(pl.len()).collect().item(), width)
        step = BATCH_CELLS // max(width, 1)
        for start in range(0, max(height, 1), step):
            yield source.slice(start, step).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(DAMAGED) from error


def check_size(path: Path) -> limits.Size:
    """Before anything is unpacked."""
    try:
        size = footer.declared_size(path)
    except footer.DAMAGE as error:
        raise InputError(DAMAGED) from error
    limits.check_shape(size.cells, 1)
    limits.check_unpacked(size.unpacked)
    return size


def _text_bytes(column: pl.Series) -> float:
    """A text that many rows repeat is stored once, in the file and in the column as it is read."""
    if isinstance(column.dtype, pl.List | pl.Array):
        return _text_bytes(column.explode())
    if isinstance(column.dtype, pl.Struct):
        return sum(map(_text_bytes, column.struct.unnest()))
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        return float(column.cat.len_bytes().cast(pl.Int64).sum())
    if isinstance(column.dtype, pl.String | pl.Binary):
        return float(column.cast(pl.Binary).bin.size().cast(pl.Int64).sum())
    return 0


def _texts(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String or column.dtype.is_integer():
        return column.cast(pl.String).fill_null("")
    if column.dtype == pl.Float32:  # by way of text, or 0.1 would become 0.10000000149
        column = column.cast(pl.String).cast(pl.Float64)
    return pl.Series(column.name, [cell_text(value) for value in column.to_list()], pl.String)
