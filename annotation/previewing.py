"""Surveying an upload: in the request where that is quick, and else by a job."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from annotation.models import Study, Upload
from annotation.survey import Survey, survey_of
from jobs import control
from jobs.models import Job
from tabular.errors import InputError

KIND = "survey_upload"


@dataclass(frozen=True)
class Preview:
    """Has a survey or a fault."""

    sheets: list[str] = field(default_factory=list)
    survey: Survey | None = None
    fault: str = ""


STORED = TypeAdapter(Preview)


def preview_of(upload: Upload, encoding: str, sheet: str) -> Preview | Job:
    """Or the job to wait for, before asking again."""
    if _is_light(path := Path(upload.file.path), upload.name):
        return _remembered(path, upload.name, encoding, sheet)
    subject, asked = _subject(upload), [encoding, sheet]
    for job in Job.objects.filter(kind=KIND, subject=subject).order_by("-pk"):
        if job.params["reading"] == asked and job.state == Job.State.DONE:
            return STORED.validate_json(job.params["preview"])
        if job.params["reading"] == asked and job.state == Job.State.FAILED:
            return Preview(fault=job.message)
    return control.start(KIND, subject, upload=upload.pk, reading=asked)


def latest_survey(study: Study) -> Job | None:
    upload = Upload.objects.filter(study=study).first()
    return control.latest(KIND, _subject(upload)) if upload else None


def run_survey(job: Job) -> None:
    if upload := Upload.objects.filter(pk=job.params["upload"]).first():
        preview = _read(Path(upload.file.path), upload.name, *job.params["reading"])
        job.update_if_held(params=job.params | {"preview": STORED.dump_json(preview).decode()})


def forget_previews() -> None:
    """They hold the first rows of a file, and so go when it does."""
    jobs = list(Job.objects.filter(kind=KIND).values_list("pk", "params__upload"))
    if jobs:
        waiting = set(Upload.objects.values_list("pk", flat=True))
        Job.objects.filter(pk__in=[pk for pk, upload in jobs if upload not in waiting]).delete()


def _subject(upload: Upload) -> str:
    return f"{upload.study.subject}:upload-{upload.pk}"


def _read(path: Path, name: str, encoding: str, sheet: str) -> Preview:
    from tabular.read import spool_table
    from tabular.workbook import sheet_names

    sheets = sheet_names(path) if name.lower().endswith(".xlsx") else []
    try:
        table = spool_table(path, encoding=encoding, sheet=sheet, name=name)
        return Preview(sheets, survey_of(table))
    except InputError as error:
        return Preview(sheets, fault=str(error))


# An upload never changes, and its page asks again at each choice.
_remembered = lru_cache(maxsize=16)(_read)


@lru_cache(maxsize=16)
def _is_light(path: Path, name: str) -> bool:
    from tabular.read import is_light

    return is_light(path, name)
