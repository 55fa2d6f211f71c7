"""Cleaning a batch of comments or posts, whatever file it came from."""

import polars as pl

from reception.quantities import numbers, refuse_serial_days, seconds
from tabular.errors import InputError
from tabular.ids import without_point_zero
from tabular.table import Table

GONE = r"(?i)^\s*(\[deleted\]|\[removed\]|\[ removed by reddit \])?\s*$"
NO_VALUE = r"(?i)^\s*(na|n/a|nan|null|none)?\s*$"


def clean_comments(batch: Table) -> pl.DataFrame:
    """One row for each comment that still has a text.

    `key` and `parent` are ids in a form that can be matched, and `parent` is empty for a reply
    to a post.
    """
    frame = batch.frame.rechunk().with_columns(
        place=batch.places.cast(pl.Int64),
        key=_key("id"),
        above=_key("parent"),
        post=_key("post"),
        community=bare_community(pl.col("community")),
    )
    # A row with neither id nor parent can be no part of a thread.
    frame = frame.filter((pl.col("key") != "") | ~_is_missing("parent"))
    parent = pl.col("parent").str.strip_chars()
    is_top = parent.str.starts_with("t3_") | _is_missing("parent")
    if not frame.select(_is_missing("parent").any()).item():
        # Top-level comments then name their post, whose id a comment may have too.
        is_top |= ~parent.str.starts_with("t1_") & (pl.col("above") == pl.col("post"))
    frame = frame.filter(~pl.col("text").str.contains(GONE))
    frame = frame.with_columns(parent=pl.when(is_top).then(pl.lit("")).otherwise("above"))

    def place(row: int) -> str:
        return f"{batch.name}, {batch.unit} {frame['place'][row]}"

    if len(nameless := ((frame["key"] == "") & (frame["parent"] != "")).arg_true()):
        raise InputError(f"{place(nameless[0])}: the reply has no id.")
    score = pl.Series(numbers(frame["score"], place), nan_to_null=True)
    time = pl.Series(seconds(frame["time"], place), nan_to_null=True)
    refuse_serial_days(frame["time"], time, place)
    return frame.with_columns(score=score, time=time).filter(pl.col("key") != "").drop("above")


def clean_posts(batch: Table) -> pl.DataFrame:
    return batch.frame.select("escaped", post=_key("post-id"), topic="title").filter(
        pl.col("post") != ""
    )


def bare_community(names: pl.Expr) -> pl.Expr:
    return names.str.strip_chars().str.strip_prefix("/").str.strip_prefix("r/")


def _is_missing(column: str) -> pl.Expr:
    return pl.col(column).str.contains(NO_VALUE)


def _key(column: str) -> pl.Expr:
    """Without Reddit's prefix, or the `.0` that pandas adds in a column of numbers with gaps."""
    bare = pl.col(column).str.strip_chars().str.strip_prefix("t1_").str.strip_prefix("t3_")
    return without_point_zero(bare)
