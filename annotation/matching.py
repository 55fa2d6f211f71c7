"""Turning a user's table into items and tasks. Nothing here touches the database."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from agreement.spelling import NO_VALUE
from annotation.readiness import fields_of, outcomes_of
from annotation.studyfile import ImportedLabels, ImportSpec, ItemsSpec
from criteria import Outcome, Rubric
from criteria.values import spelling
from tabular.errors import InputError, did_you_mean
from tabular.table import Table

MAX_ID_LENGTH = 200
MAX_ITEMS_A_TASK = 100


@dataclass(frozen=True)
class ImportedColumn:
    name: str
    outcome: str
    cells: pl.Series  # one for each item
    values: dict[str, Any]  # by cell; an empty cell is no label, and has no entry


@dataclass(frozen=True)
class Matched:
    """The sampled items, in the order of their tasks. All frames are aligned."""

    spec: ImportSpec
    n_rows: int
    places: pl.DataFrame  # key, row, task
    fields: pl.DataFrame
    hidden: pl.DataFrame
    shared_fields: list[str]
    labels: list[ImportedColumn]

    @property
    def n_items(self) -> int:
        return self.places.height

    @property
    def n_tasks(self) -> int:
        return self.places["task"].n_unique()


def match(table: Table, spec: ImportSpec, rubrics: Sequence[Rubric]) -> Matched:
    """Check the whole table, sampled or not, and raise at the first fault."""
    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    columns = _field_columns(table, spec.items, rubrics)
    shared = [
        name for name in columns if any(name == f.name for r in rubrics for f in r.shared_fields)
    ]
    id_column = _column(table, spec.items.id, "id")
    rows = pl.int_range(1, len(table) + 1, eager=True)
    keys = _checked_ids(table, id_column) if id_column else rows.cast(pl.String)
    groups = _groups(table, spec.items, [columns[name] for name in shared])
    values = [_label_values(table, labels, rubrics) for labels in spec.imported_labels]
    _check_label_columns(table, spec, columns)

    places = (
        pl.DataFrame({"key": keys, "row": rows, "group": groups})
        .join(_shuffle(table, spec.items, groups.n_unique()), on="group")
        .sort("task", "row")
        .drop("group")
    )
    sampled = table.frame[places["row"] - 1]
    used = {*columns.values(), id_column}
    return Matched(
        spec=spec,
        n_rows=len(table),
        places=places,
        fields=pl.DataFrame({name: sampled[column] for name, column in columns.items()}),
        hidden=pl.DataFrame([sampled[column] for column in table.columns if column not in used]),
        shared_fields=shared,
        labels=[
            ImportedColumn(labels.name, labels.outcome, sampled[table.column(labels.column)], found)
            for labels, found in zip(spec.imported_labels, values, strict=True)
        ],
    )


def _column(table: Table, named: str | None, default: str) -> str | None:
    if named is None:
        return table.find(default)
    return table.column(named) if named else None


def _field_columns(table: Table, items: ItemsSpec, rubrics: Sequence[Rubric]) -> dict[str, str]:
    names = fields_of(rubrics)
    for name in items.fields:
        if name not in names:
            raise InputError(f"No arm's rubric has a field “{name}”. {did_you_mean(name, names)}")
    columns = {}
    for name, required in names.items():
        column = _column(table, items.fields.get(name), name)
        if column is not None:
            columns[name] = column
        if required and column is None:
            raise InputError(
                f"{table.name} has no column for the rubric's field “{name}”: name one under "
                f"items.fields. {did_you_mean(name, table.columns)}"
            )
        if required and column is not None:
            _refuse(table, _blank(table.frame[column]), f"“{column}” is empty.")
    return columns


def _checked_ids(table: Table, column: str) -> pl.Series:
    ids = table.frame[column]
    _refuse(table, _blank(ids), f"the id in “{column}” is empty.")
    too_long = f"the id in “{column}” is longer than {MAX_ID_LENGTH} characters."
    _refuse(table, ids.str.len_chars() > MAX_ID_LENGTH, too_long)
    if len(repeated := ids.filter(~ids.is_first_distinct())):
        first, second = (ids == repeated[0]).arg_true()[:2]
        raise InputError(
            f"{table.name}, {table.place(second)}: the id “{repeated[0]}” is already used in "
            f"{table.place(first)}. Remove one of them, or take ids from another column."
        )
    return ids


def _groups(table: Table, items: ItemsSpec, shared: list[str]) -> pl.Series:
    """Each row's task, numbered from 0 in the order of the file."""
    by = list(shared)
    if items.task:
        by.append(table.column(items.task))
        _refuse(table, _blank(table.frame[by[-1]]), f"“{by[-1]}”, which names its task, is empty.")
    elif shared and table.nested and "parent_id" in table.columns:
        by.append("parent_id")  # two comments can have the same words
    if not by:
        return pl.int_range(len(table), eager=True)
    frame = pl.DataFrame({str(n): table.frame[column] for n, column in enumerate(by)})
    counted = frame.with_row_index().select(
        group=pl.col("index").min().over(frame.columns).rank("dense").cast(pl.Int64) - 1,
        place=pl.int_range(pl.len()).over(frame.columns),
    )
    _refuse(
        table,
        counted["place"] >= MAX_ITEMS_A_TASK,
        f"more than {MAX_ITEMS_A_TASK} rows share its “{by[-1]}”, which is too many for one "
        "page. Keep fewer, as `rubricate threads --top` does.",
    )
    return counted["group"]


def _shuffle(table: Table, items: ItemsSpec, n_groups: int) -> pl.DataFrame:
    """One seeded draw is both the sample and the order in which tasks are handed out."""
    size = items.sample or n_groups
    if size > n_groups:
        raise InputError(f"The sample is of {size:,} tasks, but {table.name} has {n_groups:,}.")
    drawn = random.Random(items.seed).sample(range(n_groups), size)
    return pl.DataFrame({"group": drawn}).with_row_index("task")


def _label_values(
    table: Table, labels: ImportedLabels, rubrics: Sequence[Rubric]
) -> dict[str, Any]:
    outcomes = outcomes_of(rubrics)
    if labels.outcome not in outcomes:
        hint = did_you_mean(labels.outcome, outcomes)
        raise InputError(f"No arm's rubric has an outcome “{labels.outcome}”. {hint}")
    cells = table.frame[table.column(labels.column)]
    values = {}
    for cell in cells.filter(~_blank(cells)).unique(maintain_order=True):
        try:
            if (value := label_value(cell, labels.map, outcomes[labels.outcome])) is not None:
                values[cell] = value
        except InputError as error:
            if _is_no_label(cell, labels.map, outcomes[labels.outcome]):
                continue
            place = table.place((cells == cell).arg_true()[0])
            raise InputError(f"{table.name}, {place}, “{cells.name}”: {error}") from error
    return values


def _is_no_label(cell: str, value_map: dict[str, str], outcome: Outcome) -> bool:
    """As R and pandas write an empty cell, unless it could stand for an option such as NA."""
    options = [*(outcome.categories or ()), *outcome.labels.values()]
    options += outcome.option_names.values()
    return (
        spelling(cell) in NO_VALUE
        and spelling(cell) not in map(spelling, value_map)
        and NO_VALUE.isdisjoint(map(spelling, options))
    )


def label_value(cell: str, value_map: dict[str, str], outcome: Outcome) -> Any:
    if not value_map:
        return outcome.parse(cell)
    mapped = value_map.get(cell)
    if mapped is None:
        # Spreadsheets turn 1 into 1.0 or 1E+00, and true into TRUE.
        alike = {value for key, value in value_map.items() if spelling(key) == spelling(cell)}
        mapped = alike.pop() if len(alike) == 1 else None
    if mapped is None:
        raise InputError(f"“{cell}” is not in the map. {did_you_mean(cell, value_map)}")
    return outcome.parse(mapped) if mapped else None


def _check_label_columns(table: Table, spec: ImportSpec, shown: dict[str, str]) -> None:
    names = [labels.name for labels in spec.imported_labels]
    for labels in spec.imported_labels:
        if names.count(labels.name) > 1:
            raise InputError(f"Two imported label columns are named “{labels.name}”.")
        if table.column(labels.column) in shown.values():
            raise InputError(f"“{labels.column}” holds labels, so annotators can't be shown it.")


def _blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars() == ""


def _refuse(table: Table, faulty: pl.Series, cause: str) -> None:
    if faulty.any():
        more = f" The same goes for {n:,} more." if (n := int(faulty.sum()) - 1) else ""
        raise InputError(f"{table.name}, {table.place(faulty.arg_true()[0])}: {cause}{more}")
