"""A line on standard error that follows work in the database."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click
from django.db import DatabaseError, connection

LOOK = 0.25
LOGGED_EVERY = 30  # seconds, where standard error is no terminal


@contextmanager
def status_line(describe: Callable[[], str]) -> Iterator[None]:
    """A thread calls `describe` for as long as the block runs. An empty line is not shown."""
    live, ended = sys.stderr.isatty(), threading.Event()

    def watch() -> None:
        logged = time.monotonic()
        while not ended.wait(LOOK):
            with suppress(DatabaseError):
                if (line := describe()) and live:
                    line = line[: shutil.get_terminal_size().columns - 1]
                    click.echo(f"\r{line}\x1b[K", err=True, nl=False)
                elif line and time.monotonic() - logged > LOGGED_EVERY:
                    logged = time.monotonic()
                    click.echo(line, err=True)
        if live:
            click.echo("\r\x1b[K", err=True, nl=False)
        connection.close()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
