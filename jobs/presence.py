"""Telling at once that a lease's holder on this machine is dead, without waiting for its heartbeat
to be missed: it locks a file, and the system lets go of the lock however the process ends."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings


@contextmanager
def present(lease: str) -> Iterator[None]:
    _path(lease).parent.mkdir(exist_ok=True)
    try:
        with _path(lease).open("wb") as file:
            _lock(file)
            yield
    finally:
        forget(lease)


def has_died(lease: str) -> bool:
    """False also where this machine can't tell."""
    try:
        with _path(lease).open("r+b") as file:
            return _lock(file)
    except OSError:
        return False


def forget(lease: str) -> None:
    _path(lease).unlink(missing_ok=True)


def _path(lease: str) -> Path:
    return Path(settings.HOME, "leases", f"{socket.gethostname()}-{lease}")


def _lock(file: IO[bytes]) -> bool:
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
