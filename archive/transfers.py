"""Exports and imports that the browser asks for. Each is a job, with a file in the data folder."""

import secrets
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from annotation.models import Study
from annotation.uploads import check_size
from archive import container, exporting, importing
from archive.importing import Choices, Imported
from archive.reading import open_archive
from jobs import control
from jobs.models import Job
from tabular import limits
from tabular.errors import InputError

EXPORT, IMPORT = "export_archive", "import_archive"
KEPT_FOR = timedelta(days=1)
# A file is there a moment before its job is.
SETTLED_AFTER = timedelta(hours=1)


def start_export(study: Study) -> Job:
    exporting.check_can_export(study)
    discard_export(study)
    return control.start(EXPORT, study.subject, study=study.pk, file=_new_name())


def latest_export(study: Study) -> Job | None:
    return control.latest(EXPORT, study.subject)


def finished_file(job: Job | None) -> Path | None:
    done = job and job.state == Job.State.DONE and timezone.now() < expiry_of(job)
    return _file_of(job) if job and done and _file_of(job).exists() else None


def expiry_of(job: Job) -> datetime:
    return job.alive_at + KEPT_FOR


def discard_export(study: Study) -> None:
    """The finished file, if there is one."""
    if file := finished_file(latest_export(study)):
        file.unlink(missing_ok=True)


def run_export(job: Job) -> None:
    study = Study.objects.filter(pk=job.params["study"]).first()
    if study is None:
        raise InputError("The study has been deleted.")
    try:
        with container.private_file(_file_of(job)) as file:
            exporting.export_study(study, file, job.progress)
    except OSError as error:
        raise InputError(f"The server could not write the archive: {error.strerror}.") from error


def start_import(upload: "UploadedFile[bytes]", owner: User, name: str) -> Job:
    check_size(upload)
    path = _folder() / _new_name()
    try:
        with container.private_file(path) as file:
            shutil.copyfileobj(upload, file)
        with open_archive(path, limits.UNPACKED_BYTES) as archive:
            importing.check_can_import(archive, owner, Choices(name))
        params = {"owner": owner.pk, "name": name or archive.manifest.study, "renamed": bool(name)}
        return control.start(IMPORT, f"user:{owner.pk}:{path.stem}", file=path.name, **params)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def imports_of(user: User) -> QuerySet[Job]:
    return Job.objects.filter(kind=IMPORT, subject__startswith=f"user:{user.pk}:").order_by("-pk")


def run_import(job: Job) -> None:
    """When it is done, the job has the `study` and the `notes`."""

    def note(imported: Imported) -> None:
        result = {"study": imported.study.pk, "notes": imported.notes}
        job.update_if_held(params=job.params | result)

    params, path = job.params, _file_of(job)
    try:
        if "study" not in params:  # or this is a second run, and the first one published
            owner = User.objects.get(pk=params["owner"])
            choices = Choices(params["name"] if params["renamed"] else "")
            importing.import_study(path, owner, choices, limits.UNPACKED_BYTES, job.progress, note)
    except InputError:
        path.unlink(missing_ok=True)
        raise
    except OSError as error:
        raise InputError(f"The server could not unpack the archive: {error.strerror}.") from error
    path.unlink(missing_ok=True)


def cancel_import(job: Job) -> None:
    with transaction.atomic():  # publishing writes to the job's row, so it is before or after
        if "study" not in Job.objects.select_for_update().get(pk=job.pk).params:
            control.cancel(job)


def discard_old_files() -> None:
    """An archive holds personal data, so it goes after a day, and at once with its study."""
    now, jobs = timezone.now(), Job.objects.filter(kind__in=[EXPORT, IMPORT])
    for file in _folder().iterdir():
        with suppress(FileNotFoundError):  # a job, or another sweep, was quicker
            if job := jobs.filter(params__file=file.name).first():
                live = Study.objects.live().filter(pk=job.params.get("study", 0))
                wanted = job.active or (job.kind == EXPORT and finished_file(job) and live.exists())
            else:
                wanted = file.stat().st_mtime > (now - SETTLED_AFTER).timestamp()
            if not wanted:
                file.unlink()


def _folder() -> Path:
    (folder := Path(settings.HOME, "archives")).mkdir(mode=0o700, exist_ok=True)
    return folder


def _new_name() -> str:
    return f"{secrets.token_hex(12)}.zip"


def _file_of(job: Job) -> Path:
    return _folder() / str(job.params["file"])
