"""Scores that were given elsewhere. All are read and checked at once, and a job stores them."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from django.db import transaction

from annotation.models import Study
from jobs.models import Job
from reception.items import hidden_cells
from reception.models import Scorer
from reception.ponos import Array
from reception.quantities import mostly_numbers, numbers
from reception.scoring import scorers
from reception.studies import message_field
from tabular.errors import InputError, did_you_mean
from tabular.ids import without_point_zero
from tabular.table import Table
from tabular.write import unguarded

KIND = "import_scores"
BATCH = 5000
ID_COLUMNS = ("comment_id", "message", "id")


def from_table(
    study: Study, table: Table, id_column: str = "", columns: Sequence[str] = (), name: str = ""
) -> list[Scorer]:
    """A scorer for each of the columns, by default each that holds only numbers."""
    message_field(study)
    assert study.dataset is not None

    def place(row: int) -> str:
        return f"{table.name}, {table.place(row)}"

    id_column = table.column(id_column or next(filter(table.find, ID_COLUMNS), "id"))
    found = {each: numbers(table.frame[each], place) for each in map(table.column, columns)}
    for cells in () if columns else table.frame.drop(id_column):
        if mostly_numbers(cells) and not cells.name.startswith("column_"):
            found[cells.name] = numbers(cells, place)
    if not found:
        raise InputError(f"{table.name} has no column of numbers besides “{id_column}”.")

    rows = pl.DataFrame({"id": _key(table.frame[id_column])}).with_row_index("row")
    rows = rows.with_columns(values=pl.DataFrame(found, nan_to_null=True).to_struct())
    rows = rows.filter(pl.col("id") != "").unique(
        ["id", "values"], keep="first", maintain_order=True
    )
    if len(again := rows.filter(~pl.col("id").is_first_distinct())):
        raise InputError(f"{place(again['row'][0])}: an earlier row has this id and other scores.")
    ids = hidden_cells(study.dataset, []).unique("task", keep="first", maintain_order=True)["id"]
    matched = _key(ids).to_frame().join(rows, on="id", how="left", maintain_order="left")
    if matched["row"].is_null().all():
        raise InputError(
            f"No id in “{id_column}” of {table.name} is a message's. Theirs look like “{ids[0]}”."
        )
    origin = f"From {table.name}"
    if n := rows.height - matched["row"].drop_nulls().n_unique():
        origin += f", less {n:,} of its rows whose id is no message's here"
    by_task = {cells.name: cells.to_numpy() for cells in matched["values"].struct.unnest()}
    return _add(study, by_task, name, origin)


def from_items(study: Study, columns: Sequence[str], name: str = "") -> list[Scorer]:
    """A scorer for each of these columns of the items file."""
    message_field(study)
    assert study.dataset is not None
    if not columns:
        raise InputError("Name a file of scores, or a column of the items.")
    for column in columns:
        if column not in study.dataset.hidden_columns:
            hint = did_you_mean(column, study.dataset.hidden_columns)
            raise InputError(f"The items have no hidden column “{column}”. {hint}")
    frame, by_task = hidden_cells(study.dataset, columns), {}
    task = frame["task"].to_numpy()
    for column in columns:
        cells = frame["cells"].struct.field(column)
        values = numbers(cells, lambda row: f"Message {frame['id'][row]}")
        given = ~np.isnan(values)
        by_task[column] = scores = np.full(study.n_tasks, np.nan)
        scores[task[given]] = values[given]
        if len(odd := np.flatnonzero(given & (values != scores[task]))):
            raise InputError(
                f"“{column}” differs among the replies to message {frame['id'][int(odd[0])]}, so "
                "it is no score of that message."
            )
    simulated = study.is_demo and not study.is_dry_run  # a dry run's items are real
    return _add(study, by_task, name, "From the items file", simulated=simulated)


def work(scorer: Scorer, job: Job) -> bool:
    if scorer.pending is None:
        return True
    values = np.frombuffer(scorer.pending, "<f8")
    left = ~np.isnan(values)
    left[list(scorer.scores.filter(task__gte=scorer.cursor).values_list("task", flat=True))] = False
    left[: scorer.cursor] = False
    tasks = np.flatnonzero(left)[:BATCH].tolist()
    with transaction.atomic():
        scorers.store(scorer, job, {task: [values[task]] for task in tasks})
        if len(tasks) < BATCH:
            Scorer.objects.filter(pk=scorer.pk).update(pending=None)
    return len(tasks) < BATCH


@transaction.atomic
def _add(
    study: Study, by_task: Mapping[str, Array], name: str, origin: str, *, simulated: bool = False
) -> list[Scorer]:
    made = []
    for column, values in by_task.items():
        if np.isnan(values).all():
            raise InputError(f"“{column}” has no score for any of the study's messages.")
        title = name if name and len(by_task) == 1 else f"{name} {column}".strip()
        fields = {"origin": origin, "pending": values.astype("<f8").tobytes()}
        made.append(scorers.add(study, title, kind=KIND, simulated=simulated, **fields))
    return made


def _key(ids: pl.Series) -> pl.Series:
    """Without Reddit's prefix, or the `.0` that pandas adds to a number."""
    bare = unguarded(ids).str.strip_chars().str.strip_prefix("t1_")
    return without_point_zero(bare).alias("id")
