"""Finding the comments and the posts' titles in users' tables."""

from collections.abc import Mapping

import polars as pl

from tabular.errors import InputError
from tabular.table import Table

# Where a table has both `comment_id` and `id`, the second tends to number the rows.
USUAL_NAMES = {
    "id": ("comment_id", "id"),
    "parent": ("parent_id", "parent_comment_id", "parent", "reply_to", "in_reply_to"),
    "text": ("body", "text", "content", "comment", "comment_body", "comment_text"),
    "score": ("score", "comment_score", "upvotes", "ups"),
    "time": ("created_utc", "comment_created_utc", "time", "timestamp", "created_at"),
    "post": ("link_id", "post_id", "submission_id"),
    "community": ("subreddit", "subreddit_name", "community", "forum"),
    "post-id": ("post_id", "id", "link_id", "submission_id"),
    "title": ("title", "post_title"),
}
OPTIONAL = ("score", "time", "post", "community")
GONE = ["", "[deleted]", "[removed]", "[ removed by reddit ]"]
NO_VALUE = ["", "na", "n/a", "nan", "null", "none"]


def load_comments(table: Table, named: Mapping[str, str], *, with_posts: bool) -> pl.DataFrame:
    """One row for each comment that still has a text.

    `key` and `parent` are ids in a form that can be matched, and `parent` is empty for a reply
    to a post. `row` is the index in the table.
    """
    roles = ("id", "parent", "text", *OPTIONAL)
    required = ("id", "parent", "text", "post") if with_posts else ("id", "parent", "text")
    frame = table.frame.select(
        _column(table, role, named, required=role in required).alias(role) for role in roles
    ).with_row_index("row")
    # A row with neither id nor parent can be no part of a thread.
    frame = frame.filter((_key("id") != "") | ~_is_missing("parent"))
    parent = pl.col("parent").str.strip_chars()
    is_top = parent.str.starts_with("t3_") | _is_missing("parent")
    if not frame.select(_is_missing("parent").any()).item():
        # Top-level comments then name their post, whose id a comment may have too.
        is_top |= ~parent.str.starts_with("t1_") & (_key("parent") == _key("post"))
    frame = frame.filter(~_folded("text").is_in(GONE)).with_columns(
        key=_key("id"),
        parent=pl.when(is_top).then(pl.lit("")).otherwise(_key("parent")),
        post=_key("post"),
        score=_number("score"),
        unreadable=_number("score").is_null() & ~_is_missing("score"),
        time=pl.when(~_is_missing("time")).then(pl.col("time").str.strip_chars()),
    )
    for faulty, cause in (
        ((pl.col("key") == "") & (pl.col("parent") != ""), "the reply has no id."),
        (pl.col("unreadable"), "the score is not a plain number, such as 1200 or -3."),
        (
            pl.col("parent") != pl.col("parent").first().over("key"),
            "an earlier comment has the same id and another parent. Each needs an id of its own.",
        ),
    ):
        if len(rows := frame.filter(faulty)["row"]):
            raise InputError(f"{table.name}, {table.place(rows[0])}: {cause}")
    # Of a comment that was collected twice, keep the same copy whatever the rows' order.
    copies = frame.sort("score", "time", "text", "id", "post", descending=True, nulls_last=True)
    return copies.filter(pl.col("key") != "").unique("key", keep="first").drop("unreadable")


def load_titles(posts: Table, named: Mapping[str, str]) -> dict[str, str]:
    """Each post's title, by the `post` of `load_comments`."""
    frame = posts.frame.select(
        id=_column(posts, "post-id", named, required=True),
        title=_column(posts, "title", named, required=True),
    )
    return dict(frame.select(_key("id"), "title").filter(pl.col("id") != "").sort("title").rows())


def _column(table: Table, role: str, named: Mapping[str, str], *, required: bool) -> pl.Expr:
    found = None
    if named.get(role):
        found = table.column(named[role])
    elif role not in named:
        found = next(filter(None, map(table.find, USUAL_NAMES[role])), None)
    if found is None and required:
        raise InputError(
            f"{table.name} has no column such as “{USUAL_NAMES[role][0]}”. Name it with"
            f" --{role}-column. Its columns are: {', '.join(table.columns[:20])}."
        )
    return pl.lit("") if found is None else pl.col(found)


def _folded(column: str) -> pl.Expr:
    return pl.col(column).str.strip_chars().str.to_lowercase()


def _is_missing(column: str) -> pl.Expr:
    return _folded(column).is_in(NO_VALUE)


def _key(column: str) -> pl.Expr:
    """Without Reddit's prefix, or the `.0` that pandas adds in a column of numbers with gaps."""
    bare = pl.col(column).str.strip_chars().str.replace(r"^t[13]_", "")
    return bare.str.replace(r"^(\d+)\.0$", "$1")


def _number(column: str) -> pl.Expr:
    text = _folded(column).str.replace("−", "-").str.replace_all(r"\s(\d{3})", "$1")
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    # 1.234 is a fraction in some countries and a count of votes in others.
    ambiguous = text.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    return pl.when(number.is_finite() & ~ambiguous).then(number)
