"""Faults of the machine, which pass, as opposed to faults of the program or of its input."""

import errno
import shutil
import sqlite3
from collections.abc import Iterator

from django.conf import settings
from django.db import InterfaceError, OperationalError

ROOM_BYTES = 2**25


def chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error, then what led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ if error.__suppress_context__ else error.__context__


def disk_is_full(error: BaseException | None) -> bool:
    return any(
        getattr(link, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(link, "sqlstate", None) == "53100"
        or getattr(link, "sqlite_errorcode", None)
        in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        for link in chain(error)
    )


def has_room_again(error: BaseException) -> bool:
    """The disk was full, and no longer is now that the work has given up. PostgreSQL's disk can't
    be seen from here."""
    here = disk_is_full(error) and not any(hasattr(link, "sqlstate") for link in chain(error))
    return here and shutil.disk_usage(settings.HOME).free > ROOM_BYTES


def database_is_away(error: BaseException | None) -> bool:
    """It is down, restarting, or too busy. Not: it refuses this query, and always will."""
    if not isinstance(error, OperationalError | InterfaceError):
        return False
    if code := getattr(error.__cause__, "sqlite_errorcode", None):
        return code & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR)
    # PostgreSQL's classes: no connection, a deadlock, no more connections, a shutdown.
    state = getattr(error.__cause__, "sqlstate", None) or "08"
    return state.startswith(("08", "40", "53300", "57P"))


def is_outage(error: BaseException | None) -> bool:
    return disk_is_full(error) or database_is_away(error)
