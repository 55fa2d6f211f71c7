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
from tabular.read import spool_table

BATCH = 2000

Progress = Callable[[int, int], None]


def read_items(path: Path, spec: ImportSpec, rubrics: Sequence[Rubric]) -> Matched:
    items = spec.items
    table = spool_table(
        path, encoding=items.encoding, sheet=items.sheet, name=Path(items.file).name
    )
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
        fields=list(matched.fields),
        shared_fields=matched.shared_fields,
        hidden_columns=matched.hidden,
        checksum=checksum,
        n_rows=len(matched.table),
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
    done = 0
    for batch, cells in _batches(dataset, matched):
        rows = batch.rows()
        with turn():
            sql.insert_many(Item, batch.columns, rows)
            if raters:
                tasks = dataset.items.filter(task__range=(batch["task"][0], batch["task"][-1]))
                by_row = dict(tasks.values_list("row", "pk"))
                ids = [by_row[row] for row in batch["row"]]
                for rater, column in zip(raters, matched.labels, strict=True):
                    _write_labels(rater, column, ids, cells[column.column])
            progress(done := done + len(rows), matched.n_items)


def _batches(dataset: Dataset, matched: Matched) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Items as rows of the database, and their cells in the file."""
    for places, cells in matched.in_order(BATCH):
        fields = pl.DataFrame({name: cells[column] for name, column in matched.fields.items()})
        rows = places.with_columns(
            dataset_id=pl.lit(dataset.pk),
            fields=_as_json(fields),
            hidden=_as_json(pl.DataFrame([cells[column] for column in matched.hidden])),
        )
        yield rows, cells


def _as_json(frame: pl.DataFrame) -> pl.Series | pl.Expr:
    return frame.to_struct().struct.json_encode() if frame.width else pl.lit("{}")


def _rater(dataset: Dataset, column: ImportedColumn) -> Rater:
    label_set = LabelSet.objects.create(
        kind=LabelSet.Kind.IMPORT, name=column.name, dataset=dataset, outcome=column.outcome
    )
    return Rater.objects.create(label_set=label_set, name=column.name)


def _write_labels(rater: Rater, column: ImportedColumn, ids: list[int], cells: pl.Series) -> None:
    known = (cell for cell in cells.unique() if cell in column.values)
    values = {cell: json.dumps({column.outcome: column.values[cell]}) for cell in known}
    given = zip(ids, cells, strict=True)
    rows = ((pk, values[cell]) for pk, cell in given if cell in values)
    insert_labels(rater, ["item_id", "values"], rows)
