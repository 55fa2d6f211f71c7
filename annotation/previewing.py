"""Surveying an upload: in the request where that is quick, and else by a job."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from annotation.labelimport.excerpt import Excerpt, excerpt_of
from annotation.models import LabelUpload, Study, Upload
from annotation.survey import Survey, survey_of
from jobs import control
from jobs.models import Job
from tabular.errors import InputError

KIND = "survey_upload"
UPLOADS: dict[str, type[Upload | LabelUpload]] = {"upload": Upload, "labels": LabelUpload}
"""By the job's parameter that holds its primary key."""


@dataclass(frozen=True)
class Preview:
    """Has a survey of items, an excerpt of labels, or a fault."""

    sheets: list[str] = field(default_factory=list)
    survey: Survey | None = None
    fault: str = ""
    excerpt: Excerpt | None = None


STORED = TypeAdapter(Preview)


def preview_of(upload: Upload, encoding: str, sheet: str) -> Preview | Job:
    """Or the job to wait for, before asking again."""
    if is_light(upload):
        return _remembered(Path(upload.file.path), upload.name, encoding, sheet)
    return read_by_job(upload, encoding, sheet)


def is_light(upload: Upload | LabelUpload) -> bool:
    return _is_light(Path(upload.file.path), upload.name)


def read_by_job(upload: Upload | LabelUpload, encoding: str, sheet: str) -> Preview | Job:
    subject, asked = _subject(upload), [encoding, sheet]
    for job in Job.objects.filter(kind=KIND, subject=subject).order_by("-pk"):
        if job.params["reading"] == asked and job.state == Job.State.DONE:
            return STORED.validate_json(job.params["preview"])
        if job.params["reading"] == asked and job.state == Job.State.FAILED:
            return Preview(fault=job.message)
    return control.start(KIND, subject, reading=asked, **{_key(upload): upload.pk})


def latest_survey(study: Study) -> Job | None:
    upload = Upload.objects.filter(study=study).first()
    return control.latest(KIND, _subject(upload)) if upload else None


def run_survey(job: Job) -> None:
    for key, model in UPLOADS.items():
        if upload := model.objects.filter(pk=job.params.get(key, 0)).first():
            encoding, sheet = job.params["reading"]
            labels = isinstance(upload, LabelUpload)
            preview = _read(Path(upload.file.path), upload.name, encoding, sheet, labels=labels)
            job.update_if_held(params=job.params | {"preview": STORED.dump_json(preview).decode()})


def forget_previews() -> None:
    """They hold the first rows of a file, and so go when it does."""
    for key, model in UPLOADS.items():
        made = Job.objects.filter(kind=KIND, params__has_key=key)
        if jobs := list(made.values_list("pk", f"params__{key}")):
            waiting = set(model.objects.values_list("pk", flat=True))
            Job.objects.filter(pk__in=[pk for pk, upload in jobs if upload not in waiting]).delete()


def _key(upload: Upload | LabelUpload) -> str:
    return next(key for key, model in UPLOADS.items() if isinstance(upload, model))


def _subject(upload: Upload | LabelUpload) -> str:
    return f"{upload.study.subject}:{_key(upload)}-{upload.pk}"


def _read(path: Path, name: str, encoding: str, sheet: str, *, labels: bool = False) -> Preview:
    from tabular.read import spool_table
    from tabular.workbook import sheet_names

    sheets = sheet_names(path) if name.lower().endswith(".xlsx") else []
    try:
        table = spool_table(path, encoding=encoding, sheet=sheet, name=name)
        return Preview(excerpt=excerpt_of(table)) if labels else Preview(sheets, survey_of(table))
    except InputError as error:
        return Preview(sheets, fault=str(error))


# An upload never changes, and its page asks again at each choice.
_remembered = lru_cache(maxsize=16)(_read)


@lru_cache(maxsize=16)
def _is_light(path: Path, name: str) -> bool:
    from tabular import read

    return read.is_light(path, name)
