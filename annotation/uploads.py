"""Importing a file that was uploaded in the browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation import deleting
from annotation.models import LabelSet, LabelUpload, Study, Upload
from annotation.studyfile import ImportSpec
from criteria import Rubric
from jobs import control
from jobs.models import Job
from tabular import limits
from tabular.errors import InputError

KIND = "import_items"


def check_can_import(study: Study) -> None:
    labelled = LabelSet.objects.filter(study=study).exclude(kind=LabelSet.Kind.PEOPLE)
    if study.state != Study.State.DRAFT or labelled.exists():
        raise InputError("Labelling has begun, so the items stay. Copy the study to use others.")


def check_size(file: "UploadedFile[bytes]") -> None:
    limits.check_file(file.size or 0, file.name or "The file")


def rubrics_of(study: Study) -> list[Rubric]:
    return [arm.rubric.parsed for arm in study.arms.select_related("rubric")]


def receive(study: Study, file: "UploadedFile[bytes]") -> Upload:
    """Keep a file until its columns are matched. It replaces any that was waiting."""
    check_can_import(study)
    with keeping(upload := Upload(study=study), file):
        check_can_import(study)
        abandon(study)
    return upload


@contextmanager
def keeping(upload: Upload | LabelUpload, file: "UploadedFile[bytes]") -> Iterator[None]:
    """Store the file, and its row once the body has run under the study's lock. Or neither."""
    check_size(file)
    upload.name = (file.name or "")[-255:]
    upload.file.save(upload.name, file, save=False)  # before the transaction: it can be slow
    try:
        with transaction.atomic():
            upload.study.lock()
            yield
            upload.save()
    except BaseException:
        upload.file.delete(save=False)
        raise


def latest_import(study: Study) -> Job | None:
    return control.latest(KIND, study.subject)


def cancel_import(study: Study) -> None:
    """The file stays, to be matched anew."""
    control.cancel_latest(KIND, study.subject)


@transaction.atomic
def abandon(study: Study) -> None:
    """Forget the file that is waiting."""
    cancel_import(study)
    deleting.discard_upload(study)


def start_import(upload: Upload, spec: ImportSpec) -> Job:
    check_can_import(upload.study)
    plain = spec.model_dump(mode="json", include=set(ImportSpec.model_fields))
    plain["items"]["file"] = upload.name
    if (tried := latest_import(upload.study)) and tried.params["upload"] == upload.pk:
        # Matching the columns again does not change where the file came from.
        for key in ("origin", "selection"):
            plain["items"][key] = tried.params["spec"]["items"].get(key)
    return control.start(KIND, upload.study.subject, upload=upload.pk, spec=plain)


def run_import(job: Job) -> None:
    """The new items replace the study's earlier ones, in one update."""
    from annotation.importing import imported

    upload = Upload.objects.filter(pk=job.params["upload"]).first()
    if upload is None:  # this is a second run, and the first one published
        return
    study, spec = upload.study, ImportSpec(**job.params["spec"])
    with (
        imported(Path(upload.file.path), spec, rubrics_of(study), job.progress) as dataset,
        transaction.atomic(),
    ):
        study.lock()
        job.progress(dataset.n_items, dataset.n_items)
        check_can_import(study)
        deleting.discard_dataset(study.dataset_id)
        study.dataset = dataset
        study.save(update_fields=["dataset"])
        study.touch()
        deleting.discard_upload(study)
