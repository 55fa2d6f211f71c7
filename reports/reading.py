"""Reading a study's labels for its report."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import Label, LabelSet, Study
from criteria import Rubric
from reports.columns import Labels

CHUNK = 20_000


def read_labels(labels: QuerySet[Label], outcomes: Iterable[str]) -> Labels:
    """The values come as JSON text, since SQLite's key lookups would read "1" as 1. Most labels
    have the same text as many others, so a chunk parses each distinct one once."""
    query = labels.values_list("item_id", "item__task", "rater_id", Cast("values", TextField()))
    rows = query.iterator(CHUNK)
    known: dict[str, dict[Any, int]] = {name: {} for name in outcomes}
    ids = [np.empty((3, 0), np.intp)]
    codes = [np.empty((len(known), 0), np.int32)]
    while chunk := list(islice(rows, CHUNK)):
        *keys, texts = zip(*chunk, strict=True)
        ids.append(np.array(keys, np.intp))
        distinct: dict[str, int] = {}
        which = [distinct.setdefault(text, len(distinct)) for text in texts]
        parsed = [json.loads(text) for text in distinct]
        table = [
            [seen.setdefault(values.get(name), len(seen)) for values in parsed]
            for name, seen in known.items()
        ]
        codes.append(np.array(table, np.int32).reshape(len(known), len(parsed))[:, which])
    item, task, rater = np.hstack(ids)
    by_outcome = dict(zip(known, np.hstack(codes), strict=True))
    return Labels(item, task, rater, by_outcome, {name: list(known[name]) for name in known})


def count_set_aside(study: Study, label_set: LabelSet) -> dict[int, Counter[str]]:
    """For each rater who has any, the labels that `Study.counted_labels` leaves out, by reason."""
    raters = label_set.raters.only("excluded", "simulated", "label_set").in_bulk()
    found: dict[int, Counter[str]] = {}
    for pk, status, n in label_set.labels.values_list("rater_id", "status").annotate(Count("pk")):
        rater = raters.get(pk)
        if rater and rater.excluded:
            status = "excluded"
        elif rater and rater.simulated and not study.is_demo:
            status = "simulated"
        if status != Label.Status.COUNTED:
            found.setdefault(pk, Counter())[status] += n
    return found


def example_items(labels: QuerySet[Label], rubric: Rubric) -> list[int]:
    """The labelled items that are among a rubric's examples, whatever their case and spacing."""

    def texts(fields: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(" ".join(fields.get(f.name, "").casefold().split()) for f in rubric.fields)

    examples = {texts(example.fields) for example in rubric.examples}
    if not examples:
        return []
    rows = labels.values_list("item_id", "item__fields").iterator(CHUNK)
    return [item for item, fields in rows if texts(fields) in examples]
