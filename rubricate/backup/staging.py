"""Where a backup is put together, and where one is made ready before anything is replaced."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection

from tabular.errors import InputError

# After a restore, new rows get ids that the replaced database never gave out. Otherwise a worker
# or an open page that still holds an old id would act on another row.
ID_MARGIN = 1000
PREFIX = ".staging-"
ABANDONED_SECONDS = 24 * 60 * 60


@contextmanager
def scratch() -> Iterator[Path]:
    """A private folder in the data folder, where there is room and where files can be linked."""
    for left in settings.HOME.glob(f"{PREFIX}*"):  # by a process that was killed
        if left.stat().st_mtime < time.time() - ABANDONED_SECONDS:
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=settings.HOME) as name:
        yield Path(name)


@contextmanager
def pointed_at(**changes: Any) -> Iterator[None]:
    """In here, this thread's queries and migrations go to the staged database."""
    live = connection.settings_dict
    connection.close()
    connection.settings_dict = live | changes
    try:
        yield
    finally:
        connection.close()
        connection.settings_dict = live


@contextmanager
def database_faults() -> Iterator[None]:
    """These commands are run when the database is in trouble, so its errors are expected ones."""
    try:
        yield
    except DatabaseError as error:
        raise InputError(f"The database failed: {str(error).splitlines()[0]}") from error
