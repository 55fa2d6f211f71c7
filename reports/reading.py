"""Reading a source's labels from the database."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from criteria import Rubric
from reports.columns import Labels
from reports.sources import Kind, Source

CHUNK = 20_000


def read_labels(source: Source, part: str, progress: Callable[[int, int], None]) -> Labels:
    """`part` comes as JSON text, since SQLite's key lookups would read "1" as 1. Most labels have
    the same text as many others, so each distinct one is parsed once."""
    names = ("item_id", "item__task", "rater_id", "seconds")
    rows = source.counted().values_list(*names, Cast(part, TextField())).iterator(CHUNK)
    distinct: dict[str, int] = {}
    codes, seconds = [np.empty((4, 0), np.intp)], [np.empty(0)]
    done = total = 0
    while chunk := list(islice(rows, CHUNK)):
        item, task, rater, times, texts = zip(*chunk, strict=True)
        record = [distinct.setdefault(text, len(distinct)) for text in texts]
        codes.append(np.array([item, task, rater, record], np.intp))
        seconds.append(np.array(times, np.float64))
        done += len(chunk)
        if len(chunk) == CHUNK:
            total = total or source.label_set.labels.count()
            progress(done, max(done, total))
    progress(0, 0)
    items, tasks, raters, records = np.hstack(codes)
    parsed = [json.loads(text) for text in distinct]
    labels = Labels(items, tasks, raters, np.concatenate(seconds), records, parsed)
    # Databases promise no order, and the order decides which of two raters is the first.
    labels = labels.where(np.lexsort((raters, items)))
    if source.kind != Kind.MODEL or source.rubric is None:
        return labels
    # Looked for afterwards, so that a running model's newest labels are covered too.
    seen = np.isin(labels.item, _example_items(source, source.rubric))
    return replace(labels.where(~seen), n_examples=int(seen.sum()))


def _example_items(source: Source, rubric: Rubric) -> list[int]:
    """The labelled items that are among a rubric's examples, whatever their case and spacing."""

    def texts(fields: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(" ".join(fields.get(f.name, "").casefold().split()) for f in rubric.fields)

    examples = {texts(example.fields) for example in rubric.examples}
    if not examples:
        return []
    items = source.study.items().filter(pk__in=source.counted().values("item"))
    rows = items.values_list("pk", "fields").iterator(CHUNK)
    return [item for item, fields in rows if texts(fields) in examples]
