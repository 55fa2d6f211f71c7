"""Listing and removing the label sets that came from files."""

from django.db import transaction

from annotation import deleting
from annotation.models import ImportedSet, LabelSet, Study
from tabular.errors import pick


def imported_sets(study: Study) -> list[ImportedSet]:
    found = ImportedSet.objects.filter(label_set__study=study)
    return list(found.select_related("label_set__arm").order_by("label_set"))


def find_set(study: Study, name: str) -> LabelSet:
    sets = {origin.label_set.name: origin.label_set for origin in imported_sets(study)}
    return pick(name, sets, f"“{study}” has no imported set")


def remove_set(study: Study, label_set: LabelSet, *, wait: bool = False) -> None:
    """It vanishes at once. Its rows go in short batches: in a job or, with `wait`, here."""
    with transaction.atomic():
        study.lock()
        own = LabelSet.objects.filter(pk=label_set.pk, study=study, kind=LabelSet.Kind.IMPORT)
        holder = deleting.take_out(own, label_set.name)
        study.touch()
        if not wait:
            deleting.discard_dataset(holder.pk)
    if wait:
        deleting.purge_dataset_here(holder.pk)
