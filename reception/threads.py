"""Sampling comments together with their direct replies."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from typing import NamedTuple, TypedDict

import polars as pl

from reception.comments import load_comments, load_titles
from tabular.errors import InputError
from tabular.table import Table

EPOCH = re.compile(r"[0-9]{1,19}([.,][0-9]+)?([eE]\+?[0-9]{1,2})?")
LATEST_SECOND = 1e11  # the year 5138


class Reply(TypedDict):
    id: str
    reply: str
    score: float | None
    time: float | None
    order: int | None


class Thread(NamedTuple):
    id: str
    topic: str
    comment: str
    community: str
    post: str
    comment_time: float | None
    n_replies: int
    """How many direct replies there were before the top ones were chosen."""
    replies: list[Reply]


COLUMNS: dict[str, type] = dict(
    zip(Thread._fields, (str, str, str, str, str, float, int, object), strict=True)
)


@dataclass(frozen=True)
class Sample:
    threads: list[Thread]
    n_comments: int
    """Distinct comments that have a text."""
    n_eligible: int
    """Those with enough replies."""
    n_orphans: int
    """Replies whose parent is deleted or not in the table."""


def sample_threads(
    comments: Table,
    posts: Table | None = None,
    *,
    min_replies: int = 4,
    top: int = 7,
    sample: int | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
) -> Sample:
    """Comments with `min_replies` direct replies or more, each with its `top` best scored.

    `columns` names the column for a role in `USUAL_NAMES`; an empty name leaves the role unused.
    The result does not depend on the order of the rows.
    """
    frame = load_comments(comments, columns or {}, with_posts=posts is not None)
    titles = {} if posts is None else load_titles(posts, columns or {})
    replies = frame.filter(pl.col("parent") != "", pl.col("parent") != pl.col("key"))
    counts = replies.group_by("parent").len("n_replies").rename({"parent": "key"})
    parents = frame.join(counts, on="key")
    eligible = parents.filter(pl.col("n_replies") >= min_replies).sort("key")
    chosen = eligible
    if sample is not None:
        keys = sorted(eligible["key"], key=lambda key: _lot(seed, key))[:sample]
        chosen = eligible.filter(pl.col("key").is_in(keys))

    by_parent: dict[str, list[Reply]] = defaultdict(list)
    kept = replies.join(chosen, left_on="parent", right_on="key", how="semi").sort("row")
    for row in kept.iter_rows(named=True):
        time = _seconds(row["time"], comments, row["row"])
        by_parent[row["parent"]].append(
            Reply(
                id=row["id"], reply=row["text"], score=_whole(row["score"]), time=time, order=None
            )
        )
    for group in by_parent.values():
        if all(reply["time"] is not None for reply in group):
            for place, reply in enumerate(sorted(group, key=lambda r: (r["time"], r["id"])), 1):
                reply["order"] = place
    threads = [
        Thread(
            c["id"],
            titles.get(c["post"], ""),
            c["text"],
            c["community"],
            c["post"],
            _seconds(c["time"], comments, c["row"]),
            c["n_replies"],
            sorted(by_parent[c["key"]], key=_rank)[:top],
        )
        for c in chosen.iter_rows(named=True)
    ]
    n_orphans = replies.height - int(parents["n_replies"].sum())
    return Sample(threads, frame.height, eligible.height, n_orphans)


def _lot(seed: int, key: str) -> bytes:
    """A hash draws the same on every version of Python, and a larger sample holds a smaller."""
    return hashlib.sha256(f"{seed}:{key}".encode()).digest()


def _rank(reply: Reply) -> tuple[float, float, str]:
    score, time = reply["score"], reply["time"]
    return (inf if score is None else -score, inf if time is None else time, reply["id"])


def _whole(number: float | None) -> float | None:
    return int(number) if number is not None and number.is_integer() else number


def _seconds(time: str | None, table: Table, index: int) -> float | None:
    if time is None:
        return None
    if EPOCH.fullmatch(time):
        seconds = float(time.replace(",", "."))
        while seconds > LATEST_SECOND:  # counted in milliseconds or finer
            seconds /= 1000
        return _whole(seconds)
    try:
        moment = datetime.fromisoformat(time.removesuffix(" UTC"))
    except ValueError as error:
        raise InputError(
            f"{table.name}, {table.place(index)}: the time {time[:40]!r} is neither a number of"
            ' seconds nor written like 2024-03-01 14:30. Rewrite it, or pass --time-column "".'
        ) from error
    return _whole(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
