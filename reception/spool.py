"""Keeping the cleaned comments on disk, with only two hashes of each in memory."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from reception.comments import bare_community, clean_comments, clean_posts
from reception.convokit import find_corpus
from reception.jsonlines import Progress
from reception.sampling import Sampling
from reception.sources import Source, read_batches
from tabular.errors import InputError, did_you_mean
from tabular.table import Table


@dataclass(frozen=True)
class Spool:
    comments: pl.LazyFrame
    """As `clean_comments` gives them, with `key_hash` and `parent_hash` (null for no parent)."""
    posts: pl.LazyFrame
    counts: pl.DataFrame
    """`key_hash` and `n_replies` of each comment that has replies."""
    n_comments: int
    n_orphans: int


def spool(
    comments: Source, posts: Source | None, sampling: Sampling, folder: Path, progress: Progress
) -> Spool:
    corpus = find_corpus(comments.path)
    titles: Iterable[Table] = corpus.posts() if corpus else ()
    if posts:
        titles = read_batches(posts, {"post-id": True, "title": True}, progress)
    no_posts = pl.DataFrame(
        schema={"post-id": pl.String, "title": pl.String, "escaped": pl.Boolean}
    )
    topics = _write(chain([Table("", no_posts, pl.Series())], titles), clean_posts, folder / "p")

    roles = {"id": True, "parent": True, "text": True, "score": False, "post": bool(posts)}
    roles["time"] = bool(sampling.since or sampling.until)
    roles["community"] = bool(sampling.communities)
    roles |= {"author": True} if sampling.pseudonyms else {}
    batches = corpus.comments(progress) if corpus else read_batches(comments, roles, progress)
    asked = pl.DataFrame({"name": sampling.communities}, {"name": pl.String})
    wanted = asked.select(bare_community(pl.col("name").str.to_lowercase()))["name"].to_list()
    seen: set[str] = set()
    where = ""

    def clean(batch: Table) -> pl.DataFrame:
        nonlocal where
        where, frame = f"{batch.name}, {batch.unit}", clean_comments(batch)
        if wanted:
            seen.update(frame["community"].unique().str.to_lowercase())
            frame = frame.filter(pl.col("community").str.to_lowercase().is_in(wanted))
        parent = pl.col("parent")
        return frame.drop([] if sampling.pseudonyms else ["author"], strict=False).with_columns(
            key_hash=pl.col("key").hash(),
            parent_hash=pl.when(parent != "", parent != pl.col("key")).then(parent.hash()),
        )

    rows = _write(batches, clean, folder / "c")
    for name in wanted:
        if name not in seen:
            hint = did_you_mean(name, sorted(seen - {""}))
            raise InputError(f"{comments.path.name} has no comment from “{name}”. {hint}")
    links = _distinct_links(rows, where)
    parents = links["parent_hash"].drop_nulls().sort().rle().struct.unnest()
    parents.columns = ["n_replies", "key_hash"]
    keys = links["key_hash"]
    nearest = keys.search_sorted(parents["key_hash"]).clip(upper_bound=max(len(keys) - 1, 0))
    present = keys.gather(nearest) == parents["key_hash"]
    n_orphans = int(parents["n_replies"].filter(~present).sum())
    return Spool(rows, topics, parents.filter(present), len(keys), n_orphans)


def _write(
    batches: Iterable[Table], clean: Callable[[Table], pl.DataFrame], folder: Path
) -> pl.LazyFrame:
    """Each batch is cleaned and saved while the next is read."""

    def save(batch: Table, path: Path) -> Path:
        clean(batch).write_parquet(path, compression="uncompressed", statistics=False)
        return path

    folder.mkdir()
    with ThreadPoolExecutor(1) as pool:
        saves = [pool.submit(Path)]
        for number, batch in enumerate(batches):
            saves[-1].result()
            saves.append(pool.submit(save, batch, folder / f"{number}.parquet"))
        return pl.scan_parquet([each.result() for each in saves[1:]], glob=False)


def _distinct_links(rows: pl.LazyFrame, where: str) -> pl.DataFrame:
    """Both hashes, once for each comment, sorted by the first."""
    key, parent = pl.col("key_hash"), pl.col("parent_hash")
    links = rows.select(key, parent).collect().sort(key)
    is_copy = key.eq_missing(key.shift())
    if len(clashes := links.filter(is_copy, parent.ne_missing(parent.shift()))):
        copies = rows.filter(key == pl.lit(clashes["key_hash"][0], pl.UInt64)).collect()
        place = copies.filter(parent.ne_missing(parent.first()))["place"][0]
        raise InputError(
            f"{where} {place}: an earlier comment has the same id and another parent. Each needs"
            " an id of its own."
        )
    return links.filter(~is_copy)
