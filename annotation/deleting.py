"""Removing studies and datasets, a batch at a time so that annotators elsewhere never wait long."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.bulk import turn
from annotation.models import (
    Assignment,
    Dataset,
    Item,
    Label,
    LabelSet,
    LabelUpload,
    Quota,
    Rater,
    Study,
    Upload,
)
from annotation.models.studies import new_token
from jobs import control

BATCH = 900

# Large tables of the packages above, each with its relation to a row with a study and a dataset.
DEPENDENTS: list[tuple[QuerySet[Any], str]] = []


@transaction.atomic
def delete_study(study: Study) -> None:
    """It vanishes at once, and its name is free. A job then removes its rows."""
    study.lock()
    study.state, study.slug = Study.State.DELETED, f"deleted-{new_token()}"
    study.save(update_fields=["state", "slug"])
    for job in control.under(study.subject):
        control.cancel(job)
    discard_upload(study)
    discard_upload(study, LabelUpload)
    control.start("purge_study", study.subject, study=study.pk)


def discard_upload(study: Study, model: type[Upload | LabelUpload] = Upload) -> None:
    for upload in model.objects.filter(study=study):
        upload.delete()
        transaction.on_commit(lambda file=upload.file: file.storage.delete(file.name))  # type: ignore[misc]


def new_holder(name: str) -> Dataset:
    """An empty dataset that no study uses. A label set lives in one while its labels are written
    or removed, where no page or export finds it, and where the sweep clears up after a crash."""
    return Dataset.objects.create(
        spec={"items": {"file": name}},
        **{key: [] for key in ("fields", "shared_fields", "hidden_columns")},
        **dict.fromkeys(("n_rows", "n_items", "n_tasks"), 0),
    )


def take_out(label_sets: QuerySet[LabelSet], name: str) -> Dataset:
    """They leave their study at once. Discarding the holder that is returned removes their rows."""
    holder = new_holder(name)
    label_sets.update(study=None, arm=None, dataset=holder)
    return holder


def discard_dataset(dataset_id: int | None) -> None:
    """Remove a dataset, unless a study still uses it."""
    if dataset_id is not None:
        control.start("purge_dataset", f"dataset:{dataset_id}", dataset=dataset_id)


def discard_abandoned_datasets() -> None:
    """An import whose process was killed leaves one that nothing points to."""
    old = Dataset.objects.filter(studies=None, created_at__lt=timezone.now() - timedelta(days=1))
    for pk in old.values_list("pk", flat=True):
        if control.latest("purge_dataset", f"dataset:{pk}") is None:
            discard_dataset(pk)


def purge_study(study_id: int) -> bool:
    """Remove one batch. Returns whether all is gone."""
    study = Study.objects.filter(pk=study_id, state=Study.State.DELETED).first()
    if study is None:
        return True
    if (
        delete_batch(Label.objects.filter(label_set__study=study))
        or delete_batch(Assignment.objects.filter(participant__arm__study=study))
        or delete_batch(Quota.objects.filter(arm__study=study))
        or _delete_dependents("study", study_id)
        or delete_batch(Rater.objects.filter(label_set__study=study), BATCH // 10)
    ):
        return False
    with transaction.atomic():
        study.delete()
        discard_dataset(study.dataset_id)
    return True


def purge_dataset(dataset_id: int) -> bool:
    """Remove one batch. Returns whether there is no more to remove."""
    if Study.objects.filter(dataset=dataset_id).exists():
        return True
    if delete_batch(Label.objects.filter(label_set__dataset=dataset_id)):
        return False
    if _delete_dependents("dataset", dataset_id):
        return False
    if delete_batch(Item.objects.filter(dataset=dataset_id)):
        return False
    Dataset.objects.filter(pk=dataset_id).delete()
    return True


def purge_dataset_here(dataset_id: int) -> None:
    """As `discard_dataset`, but in this process and to the end."""
    while not purge_dataset(dataset_id):
        pass


def _delete_dependents(owner: str, pk: int) -> bool:
    return any(delete_batch(rows.filter(**{f"{via}__{owner}": pk})) for rows, via in DEPENDENTS)


def delete_batch(rows: QuerySet[Any], size: int = BATCH) -> bool:
    if batch := list(rows.values_list("pk", flat=True)[:size]):
        with turn():
            rows.model.objects.filter(pk__in=batch).only("pk").delete()
    return bool(batch)
