"""Making a backup."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from archive import container
from rubricate.backup.format import DATABASE, FILES, KEPT, Manifest, engine
from rubricate.backup.staging import scratch
from tabular.errors import InputError


def back_up(file: IO[bytes]) -> None:
    if not (migrations := sorted(MigrationRecorder(connection).applied_migrations())):
        raise InputError(
            f"There is nothing to back up: the database is empty. The data folder is"
            f" {settings.HOME}; check RUBRICATE_HOME and DATABASE_URL."
        )
    manifest = Manifest.of(
        engine=connection.vendor, namespace=engine().namespace(), migrations=migrations
    )
    with scratch() as folder, container.writer(file) as bundle:
        # A file that the snapshot names may be removed just after it, or have come just before.
        _hold_files(folder / FILES)
        engine().dump(folder / DATABASE)
        _hold_files(folder / FILES)
        container.add_manifest(bundle, manifest)
        packing = ZIP_DEFLATED if connection.vendor == "sqlite" else ZIP_STORED
        bundle.write(folder / DATABASE, DATABASE, packing)
        container.add_folder(bundle, folder / FILES, FILES)


def kept_files(home: Path) -> Iterator[Path]:
    """Relative to the data folder. A model that is being written is not one yet."""
    for name in KEPT:
        if (home / name).is_file():
            yield Path(name)
        for parent, folders, files in os.walk(home / name):
            folders[:] = [each for each in folders if not each.endswith(".draft")]
            yield from (Path(parent, each).relative_to(home) for each in files)


def _hold_files(folder: Path) -> None:
    """These files never change once a row names them, so a hard link is as good as a copy."""
    for name in kept_files(settings.HOME):
        source, held = settings.HOME / name, folder / name
        held.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError, shutil.SameFileError):
            try:
                held.hardlink_to(source)
            except OSError:  # it is held already, or lies on another disk
                shutil.copyfile(source, held)
