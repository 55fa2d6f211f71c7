"""From uploaded comments to a study's items.

The files wait as the study's one upload, in an archive. Their threads then take its place, and go
through the import of items.
"""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZipFile

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from pydantic import TypeAdapter

from annotation import uploads
from annotation.models import Study, Upload
from annotation.readiness import fields_of
from annotation.studyfile import ImportSpec, ItemsSpec
from jobs import control
from jobs.models import Job
from reception.sampling import CONVERSATIONS, UTTERANCES, Sampling
from tabular import limits
from tabular.errors import InputError

KIND = "import_threads"
FIELDS = {"topic", "comment", "reply"}
ENDING = ".comments"
SAMPLING = TypeAdapter(Sampling)


def takes_threads(study: Study) -> bool:
    fields = fields_of(uploads.rubrics_of(study))
    return "reply" in fields and all(name in FIELDS for name in fields if fields[name])


def waiting(study: Study) -> tuple[Upload, Job] | None:
    """The files that wait, with the last try at sampling them."""
    upload, job = Upload.objects.filter(study=study).first(), control.latest(KIND, study.subject)
    return (upload, job) if upload and job and job.params["upload"] == upload.pk else None


def receive(
    study: Study, comments: Sequence["UploadedFile[bytes]"], posts: "UploadedFile[bytes] | None"
) -> Upload:
    if any(file.name in UTTERANCES for file in comments):
        comments = [file for file in comments if file.name in (*UTTERANCES, CONVERSATIONS)]
    elif len(comments) > 1:
        raise InputError(f"Choose one file of comments, or a corpus with its {UTTERANCES[0]}.")
    files = {f"comments/{_short(file)}": file for file in comments}
    files |= {f"posts/{_short(posts)}": posts} if posts else {}
    if sum(file.size or 0 for file in files.values()) > limits.FILE_BYTES - 2**12:
        raise InputError(
            f"The files are larger than {limits.FILE_BYTES >> 30} GiB. Sample them with"
            " `rubricate threads`, and upload its output."
        )
    name = max(map(_short, comments), key=lambda name: name != CONVERSATIONS)
    with TemporaryFile() as packed:
        with ZipFile(packed, "w") as archive:
            for member, file in files.items():
                with archive.open(member, "w") as target:
                    shutil.copyfileobj(file, target)
        return uploads.receive(study, UploadedFile(packed, name + ENDING, size=packed.tell()))


@transaction.atomic
def start_sampling(upload: Upload, sampling: Sampling, columns: Mapping[str, str]) -> Job:
    study = upload.study
    study.lock()
    uploads.check_can_import(study)
    cancel_sampling(study)
    chosen = SAMPLING.dump_python(sampling, mode="json")
    return control.start(KIND, study.subject, upload=upload.pk, sampling=chosen, columns=columns)


def cancel_sampling(study: Study) -> None:
    control.cancel_latest(KIND, study.subject)


def run_sampling(job: Job) -> None:
    from reception.sources import Source
    from reception.threads import sample_threads

    still_there = Upload.objects.filter(pk=job.params["upload"])
    if (upload := still_there.first()) is None:  # replaced, or this is a second run
        return

    def progress(done: int, total: int) -> None:
        if (percent := 100 * done // total) != job.done:
            job.progress(percent, 100)

    name, columns = upload.name.removesuffix(ENDING), job.params["columns"]
    with TemporaryDirectory() as scratch:
        with ZipFile(upload.file.path) as archive:
            archive.extractall(folder := Path(scratch))
        comments = Source(folder / "comments" / name, columns)
        posts = next((Source(path, columns) for path in folder.glob("posts/*")), None)
        sampling = SAMPLING.validate_python(job.params["sampling"])
        path = folder / f"{name.partition('.')[0]}-threads.jsonl"
        with sample_threads(comments, posts, sampling, progress) as sample:
            if sample.chosen.is_empty():
                raise InputError(f"No comment fits this sampling. {sample.summary()}")
            sample.save(path)
            origin = sample.origin(name)
        with path.open("rb") as file, transaction.atomic():
            upload.study.lock()
            job.progress(100, 100)
            if still_there.exists():
                size = path.stat().st_size
                threads = uploads.receive(upload.study, UploadedFile(file, path.name, size=size))
                items = ItemsSpec(file=path.name, seed=sampling.seed, origin=origin)
                uploads.start_import(threads, ImportSpec(items=items))


def _short(file: "UploadedFile[bytes]") -> str:
    """A name that any file system takes."""
    return (file.name or "")[-60:]
