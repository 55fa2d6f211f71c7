"""A ConvoKit corpus, as the batches that dumps and tables give. Its pickles are never opened."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from reception.jsonlines import Progress, decode, frame_of, read_records
from reception.sampling import CONVERSATIONS, UTTERANCES
from tabular import limits
from tabular.errors import InputError
from tabular.table import Table

TEXT = pl.String()
# Each with the name that it had in older versions.
RENAMED = {
    "parent": ("reply_to", "reply-to"),
    "post": ("conversation_id", "root"),
    "author": ("speaker", "user"),
}
UTTERANCE = {
    **dict.fromkeys(["id", "text", "timestamp", *sum(RENAMED.values(), ())], TEXT),
    "meta": pl.Struct({"score": TEXT, "subreddit": TEXT}),
}
CONVERSATION = dict.fromkeys(["post", "title", "subreddit"], TEXT)


@dataclass(frozen=True)
class Corpus:
    path: Path
    conversations: pl.DataFrame

    def posts(self) -> Iterator[Table]:
        frame = self.conversations.with_columns(escaped=pl.col("subreddit").is_not_null())
        yield Table(CONVERSATIONS, frame.rename({"post": "post-id"}).fill_null(""), pl.Series())

    def comments(self, progress: Progress) -> Iterator[Table]:
        batches: Iterable[Table]
        if self.path.suffix == ".jsonl":
            batches = read_records(self.path, UTTERANCE, progress)
        else:
            frame = _frame(_whole(self.path, list), self.path)
            batches = [Table(self.path.name, frame, pl.int_range(1, len(frame) + 1, eager=True))]
        for batch in batches:
            if len(places := batch.places.filter(batch.frame["id"].is_null())):
                raise InputError(f"{batch.name}, {batch.unit} {places[0]}: it has no id.")
            yield replace(batch, frame=self._by_role(batch.frame))

    def _by_role(self, frame: pl.DataFrame) -> pl.DataFrame:
        parent, meta = pl.col("parent").fill_null(""), pl.col("meta").struct
        community = pl.coalesce(meta["subreddit"], "subreddit")
        # The root of a conversation with a title is a post, as in Reddit's corpora.
        post = pl.when(pl.col("title") != "").then("post")
        is_reply = (parent != "") & parent.ne_missing(post) & ~parent.str.starts_with("t3_")
        return (
            frame.with_columns(pl.coalesce(names).alias(role) for role, names in RENAMED.items())
            .join(self.conversations, on="post", how="left", maintain_order="left")
            .select(
                "id",
                "post",
                "author",
                parent=pl.when(is_reply).then(parent),
                text=pl.when(pl.col("id").ne_missing(post)).then("text"),
                score=meta["score"],
                time="timestamp",
                community=community,
                escaped=community.is_not_null(),
            )
            .with_columns(
                pl.format("t1_{}", pl.col("parent").str.strip_prefix("t1_")).alias("parent")
            )
            .fill_null("")
        )


def find_corpus(path: Path) -> Corpus | None:
    """The corpus in a folder, or the one whose file of utterances this is."""
    if path.is_dir():
        if not (present := [path / name for name in UTTERANCES if (path / name).is_file()]):
            raise InputError(f"{path.name} has no {UTTERANCES[0]}, so it is no ConvoKit corpus.")
        path = present[0]
    elif path.name not in UTTERANCES:
        return None
    file = path.with_name(CONVERSATIONS)
    listed = _whole(file, dict) if file.is_file() else {}
    records = [_metadata(entry) | {"post": id} for id, entry in listed.items()]
    return Corpus(path, frame_of(records, CONVERSATION))


def _whole(path: Path, kind: type[Any]) -> Any:
    limits.check_file(path.stat().st_size, path.name)
    return decode(path.read_bytes(), kind, path.name)


def _frame(utterances: list[Any], path: Path) -> pl.DataFrame:
    try:
        return frame_of(utterances, UTTERANCE)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path.name} is not a list of utterances ({error}).") from error


def _metadata(entry: object) -> dict[str, Any]:
    """Newer versions wrap it."""
    return _metadata(entry.get("meta")) or entry if isinstance(entry, dict) else {}
