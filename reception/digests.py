"""Each reply's sentiment according to a label set, and from that each message's measures."""

import io
from dataclasses import dataclass

import numpy as np
import polars as pl
from django.db.models import QuerySet

from llm_autolabel.verdicts.judged import Judged
from reception import ponos
from reception.items import read_threads
from reception.models import Digest
from reports.ask import RELEASE, Ask
from reports.sources import Kind, Source

LABELLED, UNLABELLED, FAILED, TIED = range(4)
LEFT_OUT = {UNLABELLED: "unlabelled", FAILED: "failed", TIED: "tied"}


@dataclass(frozen=True)
class Reception:
    """As `read_threads` gives them. Replies also have a `sentiment` and a `status`."""

    messages: pl.DataFrame
    replies: pl.DataFrame
    notes: list[str]

    def measured(self, k: int | None = None) -> pl.DataFrame:
        """A row for each message, null where undefined. `early` is of the first k replies."""
        task, sentiment, status, score, order = (
            self.replies[name].to_numpy()
            for name in ("task", "sentiment", "status", "score", "order")
        )
        size = self.messages.height
        found = ponos.measure(task, sentiment, size)
        found["weighted"] = ponos.weighted(task, sentiment, score, size)
        if k:
            all_there = np.bincount(task, order <= k, size) >= k
            found["early"] = np.where(
                all_there, ponos.early(task, sentiment, order, k, size), np.nan
            )
        for code, name in LEFT_OUT.items():
            found[name] = np.bincount(task[status == code], minlength=size)
        return self.messages.hstack(pl.DataFrame(found, nan_to_null=True))


def current(ask: Ask, source: Source, outcome: str) -> QuerySet[Digest]:
    own = Digest.objects.filter(study=ask.study, label_set=source.label_set, outcome=outcome)
    return own.filter(stamp=_stamp(ask))


def reception_of(ask: Ask, source: Source, outcome: str) -> Reception:
    if digest := current(ask, source, outcome).first():
        parts = (pl.read_parquet(bytes(part)) for part in (digest.messages, digest.replies))
        return Reception(next(parts), next(parts), digest.notes)
    assert ask.study.dataset is not None
    stamp = _stamp(ask)  # before the labels, so that one that arrives meanwhile makes it stale
    messages, replies, notes = read_threads(ask.study.dataset, ask.progress)
    replies = replies.hstack(_sentiments(ask, source, outcome, replies["item"].to_numpy()))
    values = {"messages": _parquet(messages), "replies": _parquet(replies), "notes": notes}
    Digest.objects.update_or_create(
        study=ask.study,
        label_set=source.label_set,
        outcome=outcome,
        defaults=values | {"stamp": stamp},
    )
    return Reception(messages, replies, notes)


def _sentiments(ask: Ask, source: Source, outcome: str, items: ponos.Array) -> pl.DataFrame:
    """The majority of a set's raters. Of a model's repeats the first counts, as in its verdicts."""
    status = np.full(len(items), UNLABELLED, np.int8)
    if source.kind == Kind.MODEL:
        model = Judged(ask, source, outcome)
        column = model.voice
        status[np.isin(items, model.failed)] = FAILED
    else:
        column = ask.labels(source).column(outcome)
    if source.kind == Kind.GOLD:  # a tie that was sealed is a label with no value
        status[np.isin(items, ask.labels(source).item)] = TIED
    cells = np.searchsorted(items, column.item) * 3 + column.value.astype(np.intp) + 1
    votes = np.bincount(cells, minlength=3 * len(items)).reshape(-1, 3)
    leaders = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1)
    status[votes.any(axis=1)] = TIED
    status[leaders == 1] = LABELLED
    sentiment = np.where(leaders == 1, votes.argmax(axis=1) - 1, np.nan)
    return pl.DataFrame({"sentiment": sentiment, "status": status})


def _stamp(ask: Ask) -> str:
    return f"{RELEASE} {ask.study.dataset_id} {ask.study.stamp()}"


def _parquet(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()
