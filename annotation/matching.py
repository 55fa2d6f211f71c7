"""Turning a user's table into items and tasks. Nothing here touches the database."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from agreement.spelling import NO_VALUE
from annotation.readiness import fields_of, outcomes_of
from annotation.studyfile import ImportedLabels, ImportSpec, ItemsSpec
from criteria import Outcome, Rubric
from criteria.values import spelling
from tabular.errors import InputError, did_you_mean
from tabular.spool import Slot, Spool, SpooledTable

MAX_ID_LENGTH = 200
MAX_ITEMS_A_TASK = 100
SORTED_BYTES = 2**23  # of the table at a time


@dataclass(frozen=True)
class ImportedColumn:
    name: str
    outcome: str
    column: str
    values: dict[str, Any]  # by cell; an empty cell is no label, and has no entry


@dataclass(frozen=True)
class Matched:
    """A table that is fit to import, and the task of each of its rows."""

    table: SpooledTable
    tasks: pl.Series  # null outside the sample
    n_tasks: int
    id_column: str | None
    fields: dict[str, str]  # each one's column
    hidden: list[str]
    shared_fields: list[str]
    labels: list[ImportedColumn]

    @property
    def n_items(self) -> int:
        return self.tasks.count()

    def in_order(self, size: int) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """The sampled items by task, in batches: their key, row and task, and their cells.

        The rows are dealt into piles of neighbouring tasks, and each pile is sorted by itself.
        """
        n_piles = 1 + self.table.size * self.n_items // len(self.table) // SORTED_BYTES
        pile = pl.col("task") // (self.n_tasks // n_piles + 1)
        spool, start = Spool(), 0
        piles: dict[tuple[Any, ...], list[Slot]] = defaultdict(list)
        for piece in self.table:
            rows = pl.DataFrame({"task": self.tasks.slice(start, len(piece))})
            rows = rows.with_row_index("row", start + 1).with_columns(cells=piece.frame.to_struct())
            for number, part in rows.drop_nulls("task").group_by(pile=pile):
                piles[number].append(spool.put(part))
            start += len(piece)
        for number in sorted(piles):
            rows = pl.concat(map(spool.get, piles[number])).sort("task", "row")
            cells = rows["cells"].struct.unnest()
            keys = cells[self.id_column] if self.id_column else rows["row"].cast(pl.String)
            places = rows.select(keys.alias("key"), "row", "task")
            yield from zip(places.iter_slices(size), cells.iter_slices(size), strict=True)


def match(table: SpooledTable, spec: ImportSpec, rubrics: Sequence[Rubric]) -> Matched:
    """Check the whole table, sampled or not, and raise at the first fault."""
    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    columns = _field_columns(table, spec.items, rubrics)
    shared = [
        name for name in columns if any(name == f.name for r in rubrics for f in r.shared_fields)
    ]
    id_column = _column(table, spec.items.id, "id")
    if id_column:
        _check_ids(table, id_column)
    groups = _groups(table, spec.items, [columns[name] for name in shared])
    values = [_label_values(table, labels, rubrics) for labels in spec.imported_labels]
    _check_label_columns(table, spec, columns)

    tasks = _shuffle(table, spec.items, groups.top_k(1).item() + 1)
    used = {*columns.values(), id_column}
    return Matched(
        table=table,
        tasks=tasks.gather(groups),
        n_tasks=tasks.count(),
        id_column=id_column,
        fields=columns,
        hidden=[column for column in table.columns if column not in used],
        shared_fields=shared,
        labels=[
            ImportedColumn(labels.name, labels.outcome, table.column(labels.column), found)
            for labels, found in zip(spec.imported_labels, values, strict=True)
        ],
    )


def _column(table: SpooledTable, named: str | None, default: str) -> str | None:
    if named is None:
        return table.find(default)
    return table.column(named) if named else None


def _field_columns(
    table: SpooledTable, items: ItemsSpec, rubrics: Sequence[Rubric]
) -> dict[str, str]:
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
            _refuse(table, _blank(column), f"“{column}” is empty.")
    return columns


def _check_ids(table: SpooledTable, column: str) -> None:
    _refuse(table, _blank(column), f"the id in “{column}” is empty.")
    too_long = f"the id in “{column}” is longer than {MAX_ID_LENGTH} characters."
    _refuse(table, pl.col(column).str.len_chars() > MAX_ID_LENGTH, too_long)
    if not table.repeating([column]):
        return
    ids = table.select(pl.col(column)).to_series()
    if len(repeated := ids.filter(~ids.is_first_distinct())):
        first, second = (ids == repeated[0]).arg_true()[:2]
        raise InputError(
            f"{table.name}, {table.place(second)}: the id “{repeated[0]}” is already used in "
            f"{table.place(first)}. Remove one of them, or take ids from another column."
        )


def _groups(table: SpooledTable, items: ItemsSpec, shared: list[str]) -> pl.Series:
    """Each row's task, numbered from 0 in the order of the file."""
    by = list(shared)
    if items.task:
        by.append(table.column(items.task))
        _refuse(table, _blank(by[-1]), f"“{by[-1]}”, which names its task, is empty.")
    elif shared and table.nested and "parent_id" in table.columns:
        by.append("parent_id")  # two comments can have the same words
    if not by:
        return pl.int_range(len(table), dtype=pl.UInt32, eager=True)
    # 128 bits stand for each text.
    hashes = (pl.col(column).hash(seed) for column in by for seed in (1, 2))
    frame = table.select(*(each.alias(str(n)) for n, each in enumerate(hashes)))
    counted = frame.with_row_index().select(
        group=pl.col("index").min().over(frame.columns).rank("dense") - 1,
        place=pl.int_range(pl.len()).over(frame.columns),
    )
    _refuse(
        table,
        counted["place"] >= MAX_ITEMS_A_TASK,
        f"more than {MAX_ITEMS_A_TASK} rows share its “{by[-1]}”, which is too many for one "
        "page. Keep fewer, as `rubricate threads --top` does.",
    )
    return counted["group"]


def _shuffle(table: SpooledTable, items: ItemsSpec, n_groups: int) -> pl.Series:
    """Each group's task. One seeded draw is both the sample and the order of handing out."""
    size = items.sample or n_groups
    if size > n_groups:
        raise InputError(f"The sample is of {size:,} tasks, but {table.name} has {n_groups:,}.")
    drawn = pl.Series(random.Random(items.seed).sample(range(n_groups), size), dtype=pl.UInt32)
    tasks = pl.repeat(None, n_groups, dtype=pl.UInt32, eager=True)
    return tasks.scatter(drawn, pl.int_range(size, dtype=pl.UInt32, eager=True))


def _label_values(
    table: SpooledTable, labels: ImportedLabels, rubrics: Sequence[Rubric]
) -> dict[str, Any]:
    outcomes = outcomes_of(rubrics)
    if labels.outcome not in outcomes:
        hint = did_you_mean(labels.outcome, outcomes)
        raise InputError(f"No arm's rubric has an outcome “{labels.outcome}”. {hint}")
    column = table.column(labels.column)
    cells = table.select(pl.col(column).filter(~_blank(column)).unique(maintain_order=True))
    values = {}
    for cell in cells[column].unique(maintain_order=True):
        try:
            if (value := label_value(cell, labels.map, outcomes[labels.outcome])) is not None:
                values[cell] = value
        except InputError as error:
            if _is_no_label(cell, labels.map, outcomes[labels.outcome]):
                continue
            place = table.place(table.select(pl.col(column) == cell)[column].arg_true()[0])
            raise InputError(f"{table.name}, {place}, “{column}”: {error}") from error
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


def _check_label_columns(table: SpooledTable, spec: ImportSpec, shown: dict[str, str]) -> None:
    names = [labels.name for labels in spec.imported_labels]
    for labels in spec.imported_labels:
        if names.count(labels.name) > 1:
            raise InputError(f"Two imported label columns are named “{labels.name}”.")
        if table.column(labels.column) in shown.values():
            raise InputError(f"“{labels.column}” holds labels, so annotators can't be shown it.")


def _blank(column: str) -> pl.Expr:
    return pl.col(column).str.strip_chars() == ""


def _refuse(table: SpooledTable, test: pl.Expr | pl.Series, cause: str) -> None:
    faulty = table.select(test).to_series() if isinstance(test, pl.Expr) else test
    if faulty.any():
        more = f" The same goes for {n:,} more." if (n := int(faulty.sum()) - 1) else ""
        raise InputError(f"{table.name}, {table.place(faulty.arg_true()[0])}: {cause}{more}")
