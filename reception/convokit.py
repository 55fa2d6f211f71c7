"""A ConvoKit corpus, as the batches that dumps and tables give. Its pickles are never opened."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from reception.jsonlines import Progress, decode_gently, read_records
from reception.sampling import CONVERSATIONS, UTTERANCES
from reception.sources import Cell, batched, cells, unescaped
from tabular.errors import InputError
from tabular.table import Table

ROLES = ("id", "parent", "text", "score", "time", "post", "community", "author")


class Meta(msgspec.Struct):
    score: Cell = None
    subreddit: str | None = None
    title: str | None = None


class Conversation(Meta):
    meta: Meta | None = None  # newer versions wrap it


class Utterance(msgspec.Struct):
    id: str | int
    text: str | None
    reply_to: str | int | None = None
    reply_to_dashed: str | int | None = msgspec.field(name="reply-to", default=None)
    conversation_id: Cell = None
    root: Cell = None
    speaker: Cell = None
    user: Cell = None
    timestamp: Cell = None
    meta: Meta | None = None


@dataclass(frozen=True)
class Corpus:
    path: Path
    conversations: dict[str, Meta]

    def posts(self) -> Iterator[Table]:
        ids, titles = list(self.conversations), [c.title for c in self.conversations.values()]
        frame = cells(range(len(ids)), {"post-id": ids, "title": titles})
        is_reddit = any(conversation.subreddit for conversation in self.conversations.values())
        title = unescaped(pl.col("title")) if is_reddit else pl.col("title")
        return batched(CONVERSATIONS, "row", [frame.with_columns(title)])

    def comments(self, progress: Progress) -> Iterator[Table]:
        runs: Iterable[tuple[Sequence[int], list[Utterance]]]
        if self.path.suffix == ".jsonl":
            unit, runs = "line", read_records(self.path, Utterance, progress)
        else:
            whole = decode_gently(self.path.read_bytes(), list[Utterance], self.path.name)
            unit, runs = "row", [(range(1, len(whole) + 1), whole)]
        frames = (self._frame(*run) for run in runs)
        text = pl.when(pl.col("community") != "").then(unescaped(pl.col("text"))).otherwise("text")
        for batch in batched(self.path.name, unit, frames):
            yield replace(batch, frame=batch.frame.with_columns(text))

    def _frame(self, numbers: Sequence[int], utterances: list[Utterance]) -> pl.DataFrame:
        rows = list(map(self._row, utterances))
        return cells(numbers, {role: [row[n] for row in rows] for n, role in enumerate(ROLES)})

    def _row(self, said: Utterance) -> tuple[Cell, ...]:
        post = _either(said.conversation_id, said.root)
        parent = _either(said.reply_to, said.reply_to_dashed)
        meta, about = said.meta or Meta(), self.conversations.get(str(post)) or Meta()
        # The root of a conversation with a title is a post, as in Reddit's corpora.
        text = None if about.title and said.id == post else said.text
        is_top = parent in (None, "") or (about.title and parent == post)
        parent = "t3_" if is_top else "t1_" + str(parent).removeprefix("t1_")
        community, author = meta.subreddit or about.subreddit, _either(said.speaker, said.user)
        return said.id, parent, text, meta.score, said.timestamp, post, community, author


def find_corpus(path: Path) -> Corpus | None:
    """The corpus in a folder, or the one whose file of utterances this is."""
    if path.is_dir():
        if not (present := [path / name for name in UTTERANCES if (path / name).is_file()]):
            raise InputError(f"{path.name} has no {UTTERANCES[0]}, so it is no ConvoKit corpus.")
        path = present[0]
    elif path.name not in UTTERANCES:
        return None
    listed = {}
    if (file := path.with_name(CONVERSATIONS)).is_file():
        listed = decode_gently(file.read_bytes(), dict[str, Conversation], file.name)
    return Corpus(path, {id: each.meta or each for id, each in listed.items()})


def _either(new: Any, old: Any) -> Any:
    return old if new is None else new
