"""Reading a source's labels from the database."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import Label, LabelSet, Study
from reports.columns import Labels
from reports.examples import example_items
from reports.sources import Source

CHUNK = 20_000

Progress = Callable[[int, int], None]


def read_counted(source: Source, part: str, progress: Progress) -> Labels:
    labels = read_labels(source.counted(), part, progress)
    seen = np.isin(labels.item, example_items(source))
    return replace(labels.where(~seen), n_examples=int(seen.sum()))


def read_labels(query: QuerySet[Label], part: str, progress: Progress) -> Labels:
    """`part` comes as JSON text, since SQLite's key lookups would read "1" as 1. Most labels have
    the same text as many others, so each distinct one is parsed once."""
    names = ("item_id", "item__task", "rater_id", "seconds")
    rows = query.values_list(*names, Cast(part, TextField()))
    distinct: dict[str, int] = {}
    codes, seconds = [np.empty((4, 0), np.intp)], [np.empty(0)]
    done = total = 0
    for chunk in _chunks(rows):
        item, task, rater, times, texts = zip(*chunk, strict=True)
        record = [distinct.setdefault(text, len(distinct)) for text in texts]
        codes.append(np.array([item, task, rater, record], np.intp))
        seconds.append(np.array(times, np.float64))
        done += len(chunk)
        if len(chunk) >= CHUNK:
            total = total or query.count()
            progress(done, max(done, total))
    progress(0, 0)
    items, tasks, raters, records = np.hstack(codes)
    parsed = [json.loads(text) for text in distinct]
    labels = Labels(items, tasks, raters, np.concatenate(seconds), records, parsed)
    return labels.where(np.lexsort((raters, items)))


def _chunks(rows: QuerySet[Any, Any]) -> Iterator[list[Any]]:
    """Whole items, a query at a time. With a cursor left open, SQLite would refuse to record a
    job's progress as soon as anyone else had written."""
    rest = rows = rows.order_by("item_id", "sequence")
    while len(chunk := list(rest[:CHUNK])) == CHUNK:
        last = chunk[-1][0]
        if whole := [row for row in chunk if row[0] != last] + list(rows.filter(item=last)):
            yield whole
        rest = rows.filter(item__gt=last)
    if chunk:
        yield chunk


def count_set_aside(study: Study, label_set: LabelSet) -> dict[int, Counter[str]]:
    """For each rater who has any, the labels that `Study.counted_labels` leaves out, by reason."""
    found: dict[int, Counter[str]] = {}
    rest = label_set.labels.exclude(
        status=Label.Status.COUNTED, rater__excluded=False, rater__simulated=False
    )
    groups = rest.values_list("rater", "status", "rater__excluded", "rater__simulated")
    for pk, status, excluded, simulated, n in groups.annotate(Count("pk")):
        if excluded:
            status = "excluded"
        elif simulated and not study.is_demo:
            status = "simulated"
        if status != Label.Status.COUNTED:
            found.setdefault(pk, Counter())[status] += n
    return found
