"""Importing a file of labels: at once from a path, or as a job from an upload."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation import deleting, previewing, uploads
from annotation.labelimport.spec import LabelsSpec
from annotation.models import LabelUpload, Study
from jobs import control
from jobs.models import Job
from tabular.errors import InputError

if TYPE_CHECKING:
    from annotation.labelimport.storing import Progress, Stored

KIND = "import_labels"


def import_file(
    study: Study,
    path: Path,
    spec: LabelsSpec,
    *,
    name: str | None = None,
    progress: "Progress" = lambda done, total: None,
) -> "Stored":
    """Add the file's labels to the study. `name`, by default the path's, tells its format."""
    from annotation.labelimport.reading import read_labels
    from annotation.labelimport.storing import basis_of, store
    from tabular.read import spool_table

    table = spool_table(path, encoding=spec.encoding, sheet=spec.sheet, name=name)
    basis = basis_of(study)
    return store(study, read_labels(table, study, spec), basis, spec.keep_names, progress)


def receive(study: Study, file: "UploadedFile[bytes]") -> LabelUpload:
    """Keep a file until its columns are matched. It replaces any that was waiting."""
    with uploads.keeping(upload := LabelUpload(study=study), file):
        if (job := control.latest(KIND, study.subject)) and job.active:
            raise InputError("Another file is being imported. Wait for it, or cancel it.")
        discard(study)
    return upload


@transaction.atomic
def discard(study: Study) -> None:
    """Forget the waiting file, and stop its import."""
    control.cancel_latest(KIND, study.subject)
    deleting.discard_upload(study, LabelUpload)
    previewing.forget_previews()


def start_import(upload: LabelUpload, spec: LabelsSpec) -> Job:
    return control.start(KIND, upload.study.subject, upload=upload.pk, spec=spec.model_dump())


def run_import(job: Job) -> None:
    """The file, which may hold real names, is deleted once its labels are in."""
    if upload := LabelUpload.objects.filter(pk=job.params["upload"]).first():
        path, spec = Path(upload.file.path), LabelsSpec(**job.params["spec"])
        import_file(upload.study, path, spec, name=upload.name, progress=job.progress)
        with transaction.atomic():
            job.progress(job.done, job.total)
            deleting.discard_upload(upload.study, LabelUpload)
            previewing.forget_previews()
