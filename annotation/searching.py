"""Finding items by their ids and texts. No index helps, so a large study goes by stretches."""

import re
from typing import NamedTuple

from django.db.models import Case, Q, QuerySet, When
from django.db.models.fields.json import KeyTextTransform

from annotation.models import Dataset, Item

MAX_QUERY = 500
STRETCH = 40_000  # items


class Place(NamedTuple):
    """Where a search goes on: from this task, and after this item."""

    task: int = 0
    item: int = 0


def search(items: QuerySet[Item], fields: list[str], query: str) -> QuerySet[Item]:
    """Items whose id or texts hold the words, with the one that has them as its id first."""
    # SQLite's LIKE is quick, but knows the letter case of ASCII only.
    lookup, value = ("icontains", query) if query.isascii() else ("iregex", re.escape(query))
    texts = {f"text_{n}": KeyTextTransform(name, "fields") for n, name in enumerate(fields)}
    holds = Q(*((f"{column}__{lookup}", value) for column in ["key", *texts]), _connector=Q.OR)
    exact_first = Case(When(key=query, then=0), default=1)
    return items.alias(**texts).filter(holds).order_by(exact_first, "task", "pk")


def end_of_stretch(dataset: Dataset, start: Place) -> int:
    """The first task past the stretch that begins there."""
    return start.task + max(1, STRETCH * dataset.n_tasks // dataset.n_items)


def search_stretch(
    dataset: Dataset, query: str, start: Place, most: int
) -> tuple[list[Item], Place | None]:
    """At most that many from one stretch, and where to go on, unless that was the last."""
    end = end_of_stretch(dataset, start)
    items = dataset.items.filter(task__gte=start.task, task__lt=end).defer("hidden")
    later = items.exclude(task=start.task, pk__lte=start.item)
    found = list(search(later, dataset.fields, query).order_by("task", "pk")[:most])
    if len(found) == most:
        return found, Place(found[-1].task, found[-1].pk)
    return found, Place(end) if end < dataset.n_tasks else None
