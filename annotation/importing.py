"""Writing items to the database: all of them or, as far as anyone can see, none."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from annotation import deleting, sql
from annotation.bulk import insert_labels, turn
from annotation.matching import ImportedColumn, Matched, match
from annotation.models import Dataset, Item, Label, LabelSet, Rater
from annotation.studyfile import ImportSpec
from criteria import Rubric
from tabular.read import read_table

BATCH = 2000

Progress = Callable[[int, int], None]


def read_items(path: Path, spec: ImportSpec, rubrics: Sequence[Rubric]) -> Matched:
    items = spec.items
    table = read_table(path, encoding=items.encoding, sheet=items.sheet, name=Path(items.file).name)
    return match(table, spec, rubrics)


@contextmanager
def imported(
    path: Path, spec: ImportSpec, rubrics: Sequence[Rubric], progress: Progress
) -> Iterator[Dataset]:
    """A complete dataset, for the caller to publish. It is removed if anything fails."""
    matched = read_items(path, spec, rubrics)
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    dataset = Dataset.objects.create(
        spec=spec.model_dump(
            mode="json", include=set(ImportSpec.model_fields), exclude_defaults=True
        ),
        fields=matched.fields.columns,
        shared_fields=matched.shared_fields,
        hidden_columns=matched.hidden.columns,
        checksum=checksum,
        n_rows=matched.n_rows,
        n_items=matched.n_items,
        n_tasks=matched.n_tasks,
    )
    try:
        _write(dataset, matched, progress)
        sql.note_growth(matched.n_items, Item, Label)
        yield dataset
    except BaseException:
        deleting.purge_dataset_here(dataset.pk)
        raise


def _write(dataset: Dataset, matched: Matched, progress: Progress) -> None:
    raters = [_rater(dataset, column) for column in matched.labels]
    for start in range(0, matched.n_items, BATCH):
        batch = matched.places.slice(start, BATCH).with_columns(
            dataset_id=pl.lit(dataset.pk),
            fields=_as_json(matched.fields.slice(start, BATCH)),
            hidden=_as_json(matched.hidden.slice(start, BATCH)),
        )
        rows = batch.rows()
        with turn():
            sql.insert_many(Item, batch.columns, rows)
            if raters:
                tasks = dataset.items.filter(task__range=(batch["task"][0], batch["task"][-1]))
                by_row = dict(tasks.values_list("row", "pk"))
                ids = [by_row[row] for row in batch["row"]]
                for rater, column in zip(raters, matched.labels, strict=True):
                    _write_labels(rater, column, ids, column.cells.slice(start, BATCH))
            progress(start + len(rows), matched.n_items)


def _as_json(frame: pl.DataFrame) -> pl.Series | pl.Expr:
    return frame.to_struct().struct.json_encode() if frame.width else pl.lit("{}")


def _rater(dataset: Dataset, column: ImportedColumn) -> Rater:
    label_set = LabelSet.objects.create(
        kind=LabelSet.Kind.IMPORT, name=column.name, dataset=dataset, outcome=column.outcome
    )
    return Rater.objects.create(label_set=label_set, name=column.name)


def _write_labels(rater: Rater, column: ImportedColumn, ids: list[int], cells: pl.Series) -> None:
    values = {cell: json.dumps({column.outcome: value}) for cell, value in column.values.items()}
    given = zip(ids, cells, strict=True)
    rows = ((pk, values[cell]) for pk, cell in given if cell in values)
    insert_labels(rater, ["item_id", "values"], rows)
