"""Keeping apart the people, imports, models and tie-breaks of Rubricate's export of labels."""

from collections.abc import Sequence

import polars as pl

from tabular.errors import InputError, did_you_mean
from tabular.table import AnyTable, Table

EXPORTED = {"item", "rater", "arm", "source", "status", "label_set"}
SOURCES = ["people", "import", "model", "tie_break", "decision"]


def is_export(table: AnyTable) -> bool:
    return set(table.columns) >= EXPORTED


def mark_unwanted(
    table: Table, labels: pl.DataFrame, sources: Sequence[str], named: Sequence[str]
) -> pl.DataFrame:
    """Add `unwanted`: a label's source, if it is to be left out.

    They all carry their arm's name. So unless `sources` says otherwise, each group and side keeps
    only the first of SOURCES that it has, and the raters who are `named`.
    """
    wanted = [source.replace("-", "_") for source in sources]
    for unknown in set(wanted) - set(SOURCES):
        raise InputError(f"There is no source “{unknown}”. {did_you_mean(unknown, SOURCES)}")
    if not is_export(table):
        if wanted:
            raise InputError(f"--source is for an export of labels, and {table.name} is not one.")
        return labels.with_columns(unwanted=pl.lit(None, pl.String))
    source = pl.lit(table.frame["source"].gather(labels["row"]))
    rank = pl.col("unwanted").replace_strict(SOURCES, range(len(SOURCES)), default=0)
    parts = [key for key in ("group", "side") if key in labels]
    first = rank.min().over(parts) if parts else rank.min()
    kept = pl.col("unwanted").is_in(wanted) if wanted else rank == first
    return labels.with_columns(unwanted=source).with_columns(
        unwanted=pl.when(~kept & ~pl.col("rater").is_in(list(named))).then("unwanted")
    )


def note_on_unwanted(labels: pl.DataFrame) -> list[str]:
    counts = sorted(labels["unwanted"].drop_nulls().value_counts().rows())
    listed = ", ".join(f"{source} {n:,}" for source, n in counts)
    return [f"Labels of other sources left out: {listed}. --source picks others."] if counts else []
