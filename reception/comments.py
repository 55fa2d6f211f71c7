"""Cleaning a batch of comments or posts, whatever file it came from."""

from datetime import UTC, datetime

import polars as pl

from tabular.errors import InputError
from tabular.table import Table

GONE = r"(?i)^\s*(\[deleted\]|\[removed\]|\[ removed by reddit \])?\s*$"
NO_VALUE = r"(?i)^\s*(na|n/a|nan|null|none)?\s*$"
LATEST_SECOND = 1e11  # the year 5138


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
    frame = frame.with_columns(
        parent=pl.when(is_top).then(pl.lit("")).otherwise("above"),
        number=_scores(frame["score"]),
        seconds=_times(frame["time"]),
    )
    for faulty, cause in (
        ((pl.col("key") == "") & (pl.col("parent") != ""), "the reply has no id."),
        (
            pl.col("number").is_null() & ~_is_missing("score"),
            "the score is not a plain number, such as 1200 or -3.",
        ),
        (
            pl.col("seconds").is_null() & ~_is_missing("time"),
            "the time is neither a number of seconds nor written like 2024-03-01 14:30.",
        ),
    ):
        if len(places := frame.filter(faulty)["place"]):
            raise InputError(f"{batch.name}, {batch.unit} {places[0]}: {cause}")
    kept = frame.filter(pl.col("key") != "").with_columns(score="number", time="seconds")
    return kept.drop("above", "number", "seconds")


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
    return pl.when(bare.str.contains(r"^\d+\.0$")).then(bare.str.head(-2)).otherwise(bare)


def _scores(cells: pl.Series) -> pl.Series:
    if not (whole := cells.cast(pl.Int64, strict=False)).has_nulls():
        return whole.cast(pl.Float64)
    text = cells.str.strip_chars().str.replace("−", "-").str.replace_all(r"\s(\d{3})", "$1")
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    # 1.234 is a fraction in some countries and a count of votes in others.
    ambiguous = text.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    return pl.select(pl.when(number.is_finite() & ~ambiguous).then(number)).to_series()


def _times(cells: pl.Series) -> pl.Series:
    text = cells.str.strip_chars().str.replace(",", ".", literal=True)
    seconds = text.cast(pl.Float64, strict=False)
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        seconds = (seconds / 1000).zip_with(seconds > LATEST_SECOND, seconds)
    if seconds.has_nulls():
        written = {each: _written_time(each) for each in text.filter(seconds.is_null()).unique()}
        parsed = text.replace_strict(written, default=None, return_dtype=pl.Float64)
        seconds = seconds.zip_with(seconds.is_not_null(), parsed)
    return pl.select(pl.when(seconds.is_finite()).then(seconds)).to_series()


def _written_time(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
