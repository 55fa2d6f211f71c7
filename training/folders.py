"""A trained model's folder is there whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import transaction

from jobs.models import Job
from tabular.errors import InputError


@contextmanager
def writing(folder: Path, job: Job) -> Iterator[Path]:
    """Gives an empty draft, which becomes `folder` if the block ends and the job is still held."""
    try:
        folder.parent.mkdir(exist_ok=True)
        _remove_drafts(folder)  # a killed worker's
        draft = Path(tempfile.mkdtemp(".draft", f"{folder.name}.", folder.parent))
        yield draft
        for path in filter(Path.is_file, draft.rglob("*")):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        with transaction.atomic():  # holds the job's row, so a removal comes before or after
            job.progress(job.done, job.total)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    except Exception as error:
        if "No space left" in str(error):  # safetensors raises no OSError for it
            raise InputError("The disk is full, so the model could not be saved.") from error
        raise
    finally:
        _remove_drafts(folder)


def remove(folder: Path) -> None:
    _remove_drafts(folder)
    shutil.rmtree(folder, ignore_errors=True)


def _remove_drafts(folder: Path) -> None:
    for draft in folder.parent.glob(f"{folder.name}.*.draft"):
        shutil.rmtree(draft, ignore_errors=True)
