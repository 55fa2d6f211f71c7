"""SQLite's backup API copies one moment of a database, and writes it in one transaction."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from archive.container import Damaged
from rubricate.backup.staging import ID_MARGIN, pointed_at
from tabular.errors import InputError

NAME = "SQLite"


def namespace() -> str:
    return ""


def dump(file: Path) -> None:
    _copy(_live(), file)
    if not _is_sound(file):
        raise InputError("The database is damaged, so no backup was made. Restore an earlier one.")


def is_readable() -> bool:
    return _is_sound(_live())


@contextmanager
def staged(file: Path) -> Iterator[None]:
    if not file.stat().st_size or not _is_sound(file):
        raise Damaged("its database does not pass SQLite's check.")
    yield


@contextmanager
def using_staged(file: Path) -> Iterator[None]:
    with pointed_at(NAME=str(file)):
        yield


def swap(file: Path) -> None:
    _keep_ids_unused(file)
    _copy(file, _live())


def replace_unreadable(file: Path, aside: Path) -> None:
    """No transaction can be had on it, so its files are moved."""
    connection.close()
    aside.mkdir(mode=0o700)
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{_live()}{suffix}")).exists():
            shutil.move(part, aside)
    _copy(file, _live())


def _keep_ids_unused(file: Path) -> None:
    with closing(_connect(_live())) as live, closing(_connect(file)) as new, new:
        if not live.execute(
            "SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'"
        ).fetchone():
            return
        for table, last in live.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"):
            values = (last + ID_MARGIN, table)
            raising = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
            if not new.execute(raising, values).rowcount:
                new.execute("INSERT INTO sqlite_sequence (seq, name) VALUES (?, ?)", values)


def _copy(source: Path, target: Path) -> None:
    try:
        with closing(_connect(source)) as reader, closing(_connect(target)) as writer:
            reader.backup(writer)
    except sqlite3.Error as error:
        raise InputError(f"SQLite could not copy the database: {error}.") from error


def _is_sound(file: Path) -> bool:
    try:
        with closing(_connect(file)) as database:
            return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.OperationalError as error:  # locked, or out of reach: that is no damage
        raise InputError(f"The database can't be opened: {error}.") from error
    except sqlite3.DatabaseError:
        return False


def _connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=30)


def _live() -> Path:
    return Path(connection.settings_dict["NAME"])
