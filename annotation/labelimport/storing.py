"""Storing imported label sets: all of them or, as far as anyone can see, none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl
from django.db import connection, transaction
from django.utils import timezone

from annotation import deleting, sql
from annotation.bulk import turn
from annotation.labelimport.reading import STORED, Reading, ReadSet
from annotation.labelimport.sets import imported_sets
from annotation.models import (
    Dataset,
    ImportedSet,
    Item,
    Label,
    LabelSet,
    Rater,
    RubricVersion,
    Study,
)
from tabular.errors import InputError

BATCH = 2000
TILE = 20_000
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Stored:
    """What became of each set of a file."""

    added: list[LabelSet]
    known: list[LabelSet]  # the study had these very labels already
    notes: list[str]
    raters: dict[str, str]  # by their name in the file, their name in the study


def store(
    study: Study, reading: Reading, basis: object, keep_names: bool, progress: Progress
) -> Stored:
    """`basis` is `basis_of(study)` from before the file was read."""
    fresh, known = sort_out(study, reading)
    if not fresh:
        return Stored([], known, reading.notes, {})
    names = rater_names(study, fresh, keep_names=keep_names)
    total, done = sum(len(each.labels) for each in fresh), 0
    holder = deleting.new_holder(reading.file)
    try:
        added = []
        for each in fresh:
            added.append(label_set := _create(holder, each, reading))
            for batch in _batches(label_set, each, names):
                rows = batch.rows()
                with turn():
                    sql.insert_many(Label, batch.columns, rows)
                    progress(done := done + len(batch), total)
        sql.note_growth(total, Item, Label, Rater)
        with transaction.atomic():
            study.lock()
            progress(total, total)
            if basis_of(study) != basis or sort_out(study, reading)[0] != fresh:
                raise InputError("The study changed during the import. Start it again.")
            for label_set, each in zip(added, fresh, strict=True):
                label_set.study, label_set.dataset, label_set.arm = study, None, each.arm
                label_set.save()
            study.touch()
    finally:
        deleting.purge_dataset_here(holder.pk)
    return Stored(added, known, reading.notes, names)


def sort_out(study: Study, reading: Reading) -> tuple[list[ReadSet], list[LabelSet]]:
    """The file's sets that are new to the study, and the study's sets that equal the others."""
    by_content = {o.fingerprint: o.label_set for o in imported_sets(study)}
    fresh = [each for each in reading.sets if each.fingerprint not in by_content]
    taken = {name.casefold() for name in study.label_sets().values_list("name", flat=True)}
    for each in fresh:
        if each.name.casefold() in taken:
            raise InputError(
                f"Other labels in the study are named “{each.name}” already. Give these another "
                "name, or remove those first."
            )
        taken.add(each.name.casefold())
    return fresh, [by_content[s.fingerprint] for s in reading.sets if s not in fresh]


def rater_names(study: Study, sets: Sequence[ReadSet], *, keep_names: bool) -> dict[str, str]:
    """Pseudonyms go by first appearance in the file, and follow on from those in the study."""
    rows = pl.concat(each.labels.select("row", "rater") for each in sets)
    names = rows.sort("row", maintain_order=True)["rater"].unique(maintain_order=True)
    if keep_names:
        return dict(zip(names, names, strict=True))
    earlier = Rater.objects.filter(label_set__study=study, name__regex=r"^R[0-9]{3,9}$")
    last = max((int(name[1:]) for name in earlier.values_list("name", flat=True)), default=0)
    return {name: f"R{number:03}" for number, name in enumerate(names, last + 1)}


def basis_of(study: Study) -> object:
    """What the labels were checked against. In a transaction, it also holds off rubric edits."""
    rubrics = RubricVersion.objects.filter(pk__in=study.arms.values("rubric")).order_by("pk")
    if connection.in_atomic_block:
        rubrics = rubrics.select_for_update(no_key=True)
    return (
        study.state == Study.State.DELETED,
        study.dataset_id,
        list(study.arms.values_list("pk", "rubric")),
        list(rubrics.values_list("saved_at")),
    )


@transaction.atomic
def _create(holder: Dataset, each: ReadSet, reading: Reading) -> LabelSet:
    label_set = LabelSet.objects.create(
        kind=LabelSet.Kind.IMPORT, name=each.name, dataset=holder, outcome=each.outcome
    )
    ImportedSet.objects.create(
        label_set=label_set,
        file=reading.file,
        fingerprint=each.fingerprint,
        notes=reading.notes,
        **each.counts,
    )
    return label_set


def _batches(label_set: LabelSet, each: ReadSet, names: dict[str, str]) -> Iterator[pl.DataFrame]:
    """Create the raters, and lay out their labels as rows of the database, a tile at a time."""
    people = each.labels.group_by("rater", maintain_order=True).agg(
        pl.col("simulated", "excluded").any()
    )
    raters = [
        Rater(label_set=label_set, name=names[name], simulated=simulated, excluded=excluded)
        for name, simulated, excluded in people.rows()
    ]
    for start in range(0, len(raters), BATCH):
        with turn():
            Rater.objects.bulk_create(raters[start : start + BATCH])
    pks = dict(zip(people["rater"], (rater.pk for rater in raters), strict=True))
    rater_id = pl.col("rater").cast(pl.String).replace_strict(pks)
    # Labels are indexed by item and by rater. In tiles, a batch touches few pages of either index.
    order = each.labels.select(pl.arg_sort_by("item_id", "sequence")).to_series()
    for start in range(0, len(order), TILE):
        rows = each.labels[order.slice(start, TILE)].select(
            *STORED,
            rater_id=rater_id,
            label_set_id=pl.lit(label_set.pk),
            rubric_id=pl.lit(each.arm.rubric_id if each.arm else None),
            revision=pl.lit(1),
            created_at=pl.lit(connection.ops.adapt_datetimefield_value(timezone.now())),
        )
        yield from rows.sort("rater_id", "item_id", "sequence").iter_slices(BATCH)
