"""What a study's hidden columns say about its messages and their replies."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import polars as pl
from django.db.models import Min, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import Dataset, Item
from reception.ponos import Array
from reception.quantities import Place, numbers, seconds
from tabular.errors import InputError

TASKS_A_QUERY = 5000
READERS: Mapping[str, Callable[[pl.Series, Place], Array]] = {
    "score": numbers,
    "order": numbers,
    "time": seconds,
    "n_replies": numbers,
    "comment_time": seconds,
}


def first_items(dataset: Dataset, tasks: Iterable[int]) -> QuerySet[Item]:
    """One for each task. Any of a task's items holds its shared fields."""
    firsts = dataset.items.filter(task__in=tasks).values("task").annotate(first=Min("pk"))
    return Item.objects.filter(pk__in=firsts.values("first")).order_by("task")


def hidden_cells(
    dataset: Dataset,
    names: Iterable[str],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> pl.DataFrame:
    """A row for each item in order: `item`, `task`, and in the struct `cells` the named columns,
    null where the items lack one. `id` is its message's, or else the number of its task."""
    named = dataset.spec["items"].get("task") or ""
    ids = [name for name in ("parent_id", "comment_id", named) if name in dataset.hidden_columns]
    wanted = pl.Struct(dict.fromkeys([*names, *ids[:1], "id"], pl.String))
    rows = dataset.items.order_by("task", "pk").values_list(
        "pk", "task", Cast("hidden", TextField())
    )
    schema = {"item": pl.Int64, "task": pl.Int64, "cells": pl.String}
    parts = []
    for start in range(0, dataset.n_tasks, TASKS_A_QUERY):
        chunk = list(rows.filter(task__gte=start, task__lt=start + TASKS_A_QUERY))
        part = pl.DataFrame(chunk, schema, orient="row")
        parts.append(part.with_columns(pl.col("cells").str.json_decode(wanted)))
        progress(start, dataset.n_tasks)
    id = pl.col("cells").struct.field(ids[0]) if ids else (pl.col("task") + 1).cast(pl.String)
    return pl.concat(parts).with_columns(id=id)


def read_threads(
    dataset: Dataset, progress: Callable[[int, int], None]
) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """The messages by task, the replies by item, and why any column could not be used.

    A reply's `order` in time among all replies is from 1, and null unless that is certain.
    """
    frame = hidden_cells(dataset, [*READERS, "community"], progress)
    cells, notes, values = frame["cells"].struct.unnest(), [], {}
    for name, read in READERS.items():
        try:
            values[name] = read(cells[name], lambda row: f"Message {frame['id'][row]}")
        except InputError as error:
            notes.append(f"{error} So that column is not used.")
            values[name] = np.full(frame.height, np.nan)
    frame = frame.with_columns(community=cells["community"], **values).fill_nan(None)
    frame = frame.with_columns(kept=pl.len().over("task"))
    whole = (pl.col("n_replies") == pl.col("kept")) & pl.col("time").is_not_null().all().over(
        "task"
    )
    by_time = pl.when(whole).then(pl.col("time").rank("min").over("task"))
    replies = frame.select("item", "task", "score", order=pl.coalesce("order", by_time))
    messages = frame.unique("task", keep="first", maintain_order=True)
    return messages["task", "id", "community", "comment_time", "n_replies", "kept"], replies, notes
