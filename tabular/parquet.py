"""Reading Parquet."""

from pathlib import Path

import polars as pl

from tabular import limits
from tabular.cells import cell_text
from tabular.errors import InputError
from tabular.table import Table, distinct_names


def read_parquet(name: str, path: Path) -> Table:
    try:
        source = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        names = distinct_names(source.collect_schema())
        limits.check_shape(source.select(pl.len()).collect().item(), len(names))
        frame = source.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError("The file is not Parquet, or it is damaged or cut off.") from error
    texts = [_texts(column.alias(title)) for column, title in zip(frame, names, strict=True)]
    places = pl.int_range(1, frame.height + 1, eager=True).alias("place")
    return Table(name, pl.DataFrame(texts), places)


def _texts(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String or column.dtype.is_integer():
        return column.cast(pl.String).fill_null("")
    if column.dtype == pl.Float32:  # by way of text, or 0.1 would become 0.10000000149
        column = column.cast(pl.String).cast(pl.Float64)
    return pl.Series(column.name, [cell_text(value) for value in column.to_list()], pl.String)
