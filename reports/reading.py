"""Reading a source's labels from the database."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np
from django.db.models import Case, Count, QuerySet, Value, When

from annotation.ballots import as_text
from annotation.models import Label, LabelSet, Study
from criteria import Checklist, Choice, Rubric, Scale, Spans
from reports.columns import Labels
from reports.examples import example_items
from reports.sources import Source

CHUNK = 20_000

Progress = Callable[[int, int], None]
Record = dict[str, Any]


def read_counted(source: Source, part: str, progress: Progress) -> Labels:
    rubric = source.rubric if part == "answers" else None
    labels = read_labels(source.counted(), part, progress, _measurable(rubric) if rubric else dict)
    seen = np.isin(labels.item, example_items(source, labels.item))
    return replace(labels.where(~seen), n_examples=int(seen.sum())) if seen.any() else labels


def _measurable(rubric: Rubric) -> Callable[[Record], Record]:
    """Answers less their comments and marked words, which would make nearly all of them differ."""
    marked = [q.name for q in rubric.questions if isinstance(q, Spans)]
    closed = [q.name for q in rubric.questions if isinstance(q, Choice | Scale | Checklist)]

    def keep(answers: Record) -> Record:
        kept = {name: answers[name] for name in closed if name in answers}
        for name in marked:
            if (marks := answers.get(name)) is not None:
                kept[name] = [{"start": mark["start"], "end": mark["end"]} for mark in marks]
        return kept

    return keep


def read_labels(
    query: QuerySet[Label], part: str, progress: Progress, keep: Callable[[Record], Record] = dict
) -> Labels:
    """`part` comes as JSON text, since SQLite's key lookups would read "1" as 1. Most labels have
    the same text as many others, so it is seldom parsed."""
    names = ("item_id", "item__task", "rater_id", "seconds")
    rows = query.values_list(*names, as_text(part))
    distinct: dict[str, tuple[int, Record]] = {}

    @lru_cache(CHUNK)
    def code_of(text: str) -> int:
        record = keep(json.loads(text))
        return distinct.setdefault(repr(record), (len(distinct), record))[0]

    codes, seconds = [np.empty((4, 0), np.intp)], [np.empty(0)]
    done = total = 0
    for chunk in _chunks(rows):
        texts = map(itemgetter(4), chunk)
        columns = [*(map(itemgetter(n), chunk) for n in range(3)), map(code_of, texts)]
        codes.append(np.array([np.fromiter(column, np.intp, len(chunk)) for column in columns]))
        seconds.append(np.array([row[3] for row in chunk], np.float64))
        done += len(chunk)
        if len(chunk) >= CHUNK:
            total = total or query.count()
            progress(done, max(done, total))
    progress(0, 0)
    items, tasks, raters, records = np.hstack(codes)
    parsed = [record for _, record in distinct.values()]
    labels = Labels(items, tasks, raters, np.concatenate(seconds), records, parsed)
    return labels.where(np.lexsort((raters, items)))


def _chunks(rows: QuerySet[Any, Any]) -> Iterator[list[Any]]:
    """Whole items, a query at a time. With a cursor left open, SQLite would refuse to record a
    job's progress as soon as anyone else had written."""
    rest = rows = rows.order_by("item_id", "pk")
    while len(chunk := list(rest[:CHUNK])) == CHUNK:
        last = chunk[-1][0]
        if whole := [row for row in chunk if row[0] != last] + list(rows.filter(item=last)):
            yield whole
        # Said of the items too, or PostgreSQL would merge them in from the first for each chunk.
        rest = rows.filter(item__gt=last).extra(where=["annotation_item.id > %s"], params=[last])
    if chunk:
        yield chunk


def count_set_aside(study: Study, label_set: LabelSet) -> dict[int, Counter[str]]:
    """For each rater who has any, the labels that `Study.counted_labels` leaves out, by reason."""
    raters = label_set.raters.all()
    left_out = raters.exclude(study.admits(), excluded=False)
    others = label_set.labels.exclude(status=Label.Status.COUNTED).exclude(rater__in=left_out)
    reason = Case(When(rater__excluded=True, then=Value("excluded")), default=Value("simulated"))
    found: dict[int, Counter[str]] = {}
    # Two queries, so that each has an index and neither reads the labels that count.
    for groups in (
        Label.objects.filter(rater__in=left_out).values_list("rater", reason),
        others.values_list("rater", "status"),
    ):
        for pk, why, n in groups.annotate(Count("pk")):
            found.setdefault(pk, Counter())[why] += n
    return found
