"""Reading Parquet."""

from pathlib import Path

import polars as pl

from tabular import footer, limits
from tabular.cells import cell_text
from tabular.errors import InputError
from tabular.table import Table, distinct_names

DAMAGED = "The file is not Parquet, or it is damaged or cut off."


def read_parquet(name: str, path: Path) -> Table:
    check_size(path)
    try:
        source = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        names = distinct_names(source.collect_schema())
        limits.check_shape(source.select(pl.len()).collect().item(), len(names))
        frame = source.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(DAMAGED) from error
    limits.check_unpacked(sum(map(_text_bytes, frame)))
    texts = [_texts(column.alias(title)) for column, title in zip(frame, names, strict=True)]
    places = pl.int_range(1, frame.height + 1, eager=True).alias("place")
    return Table(name, pl.DataFrame(texts), places)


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
