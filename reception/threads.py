"""Sampling comments together with their direct replies."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from reception.comments import GONE
from reception.jsonlines import Progress
from reception.sampling import Sampling
from reception.sources import Source
from reception.spool import Spool, spool
from tabular.errors import InputError
from tabular.write import format_of, json_lines, save_pieces, save_table

REPLIES_AT_ONCE = 300_000
DAY = 86_400


@dataclass
class Sample:
    spool: Spool
    sampling: Sampling
    chosen: pl.DataFrame
    n_eligible: int
    n_untitled: int = 0
    """Known once the rows have been read."""

    @property
    def columns(self) -> dict[str, type]:
        texts = ["id", "topic", "comment", "community", "post"]
        texts += ["author"] if self.sampling.pseudonyms else []
        return dict.fromkeys(texts, str) | dict(comment_time=object, n_replies=int, replies=object)  # noqa: C408

    def frames(self) -> Iterator[pl.DataFrame]:
        """A row for each comment, in the order of their ids."""
        names: dict[str, str] = {}
        for threads in self._parts():
            self.n_untitled += int((threads["topic"] == "").sum())
            named = _pseudonymous(threads, names) if self.sampling.pseudonyms else threads
            yield named.select(*self.columns)

    def save(self, path: Path) -> None:
        if format_of(path) == "jsonl":
            save_pieces(path, json_lines(self.frames()))
        else:
            # The file becomes a study's items, so its texts must not gain a spreadsheet's guard.
            rows = (row for frame in self.frames() for row in frame.iter_rows())
            save_table(path, self.columns, rows, exact=True)

    def _parts(self) -> Iterator[pl.DataFrame]:
        """Each is gathered while the one before is written."""
        part = (pl.col("n_replies").cum_sum() // REPLIES_AT_ONCE).alias("part")
        with ThreadPoolExecutor(1) as pool:
            ahead: list[Future[pl.DataFrame]] = []
            for _, chosen in self.chosen.group_by(part, maintain_order=True):
                ahead.append(pool.submit(_threads, self.spool, chosen, self.sampling))
                if len(ahead) > 1:
                    yield ahead.pop(0).result()
            yield from (each.result() for each in ahead)

    def origin(self, name: str) -> str:
        """For a datasheet: enough to draw the same sample from the file `name` again."""
        how = self.sampling
        written = [
            *([f"in {' or '.join(how.communities)}"] if how.communities else []),
            *([f"from {how.since}"] if how.since else []),
            *([f"up to {how.until}"] if how.until else []),
        ]
        where = f", written {' '.join(written)}" if written else ""
        n = len(self.chosen)
        took = f"drew {n:,} at random (seed {how.seed})" if n < self.n_eligible else "took all"
        return (
            f"Comments in {name} with {how.min_replies} or more direct replies{where}:"
            f" {self.n_eligible:,}. We {took}, and kept each one's top {how.top} replies by score."
        )

    def summary(self) -> str:
        n_replies = self.chosen["n_replies"].clip(upper_bound=self.sampling.top).sum()
        dated = ", within the dates" if self.sampling.since or self.sampling.until else ""
        text = (
            f"Comments with a text: {self.spool.n_comments:,}."
            f" With {self.sampling.min_replies} or more replies{dated}: {self.n_eligible:,}."
            f" Sampled: {len(self.chosen):,}, with {n_replies:,} replies."
        )
        if n_orphans := self.spool.n_orphans:
            text += f"\nReplies whose parent is deleted or not in the file: {n_orphans:,}."
        return text


@contextmanager
def sample_threads(
    comments: Source,
    posts: Source | None,
    sampling: Sampling,
    progress: Progress = lambda done, total: None,
) -> Iterator[Sample]:
    """The files are checked whole before the first row is given, and their order plays no part."""
    with TemporaryDirectory(prefix="rubricate-threads-") as folder:
        try:
            stored = spool(comments, posts, sampling, Path(folder), progress)
        except OSError as error:
            raise InputError(f"{error.filename or folder}: {error.strerror or error}.") from error
        enough = stored.counts.filter(pl.col("n_replies") >= sampling.min_replies)
        rows = stored.comments.filter(pl.col("key_hash").is_in(enough["key_hash"].implode()))
        if sampling.since:
            rows = rows.filter(pl.col("time") >= _midnight(sampling.since))
        if sampling.until:
            rows = rows.filter(pl.col("time") < _midnight(sampling.until) + DAY)
        chosen = eligible = rows.select("key", "key_hash").collect().unique("key_hash")
        if sampling.sample is not None:
            lots = pl.Series([_lot(sampling.seed, key) for key in eligible["key"]], dtype=pl.UInt64)
            chosen = eligible[lots.arg_sort().head(min(sampling.sample, len(lots)))]
        chosen = chosen.join(enough, on="key_hash").sort("key")
        yield Sample(stored, sampling, chosen, len(eligible))


def _threads(stored: Spool, chosen: pl.DataFrame, sampling: Sampling) -> pl.DataFrame:
    hashes, time = chosen["key_hash"].implode(), pl.col("time")
    rows = stored.comments.filter(
        pl.col("key_hash").is_in(hashes) | pl.col("parent_hash").is_in(hashes)
    ).collect()
    authors = ["author"] if sampling.pseudonyms else []
    # Of a comment that was collected twice, keep the same copy whatever the rows' order.
    best = ["score", "time", "text", "id", "post", "community", *authors]
    if rows["key_hash"].n_unique() < len(rows):
        rows = rows.sort(best, descending=True, nulls_last=True).unique("key", keep="first")
    rows = rows.with_columns(_whole(rows["score"]), _whole(rows["time"])).with_columns(
        _readable("text"), *(pl.when(~pl.col(a).str.contains(GONE)).then(a) for a in authors)
    )
    place = pl.int_range(1, pl.len() + 1)
    reply = pl.struct("id", pl.col("text").alias("reply"), "score", "time", "order", *authors)
    replies = (
        rows.filter(pl.col("parent_hash").is_in(hashes))
        # Within one second, the lower id is the earlier comment.
        .sort(time, pl.col("key").str.len_bytes(), "key", nulls_last=True)
        .with_columns(order=pl.when(time.null_count() == 0).then(place).over("parent_hash"))
        .sort("score", descending=True, nulls_last=True, maintain_order=True)
        .filter(place.over("parent_hash") <= sampling.top)
        .group_by(key="parent")
        .agg(replies=reply)
    )
    threads = chosen.select("key", "n_replies").join(rows, on="key").join(replies, on="key")
    posts = stored.posts.filter(pl.col("post").is_in(threads["post"].implode()))
    titles = posts.group_by("post").agg(_readable("topic").max()).collect()
    return (
        threads.join(titles, on="post", how="left")
        .with_columns(pl.col("topic").fill_null(""), comment="text", comment_time=time)
        .sort("key")
    )


def _pseudonymous(threads: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """A mere count, as anyone could match a hash to a list of users."""
    of_replies = pl.col("replies").list.eval(pl.element().struct.field("author"))
    authors = threads.select(pl.concat_list(pl.col("author").repeat_by(1), of_replies)).to_series()
    for author in authors.explode().drop_nulls().unique(maintain_order=True):
        names.setdefault(author, f"user_{len(names) + 1}")
    in_reply = pl.element().struct.with_fields(pl.field("author").replace(names))
    return threads.with_columns(
        pl.col("author").replace(names), pl.col("replies").list.eval(in_reply)
    )


def _readable(column: str) -> pl.Expr:
    """Without Reddit's three entities, or the odd NUL character, which PostgreSQL refuses."""
    text = pl.col(column).str.replace_all("\0", "\ufffd", literal=True)
    plain = text.str.replace_many({"&lt;": "<", "&gt;": ">", "&amp;": "&"})
    return pl.when("escaped").then(plain).otherwise(text)


def _midnight(day: date) -> int:
    return (day - date(1970, 1, 1)).days * DAY


def _lot(seed: int, key: str) -> int:
    """A hash draws the same on every version of Python, and a larger sample holds a smaller."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:8])


def _whole(numbers: pl.Series) -> pl.Series:
    whole = numbers.cast(pl.Int64, strict=False)
    return whole if whole.cast(pl.Float64).equals(numbers) else numbers
