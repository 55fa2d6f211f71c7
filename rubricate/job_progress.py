"""Showing in the terminal how far a command's jobs are."""

import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import click
from django.db import DatabaseError, connection

from jobs.models import Job
from rubricate.run_progress import LOGGED_EVERY


@contextmanager
def watching(subject: str, lines: Mapping[str, str]) -> Iterator[None]:
    """Follows the running jobs of a study. `lines` has, by kind, one with {done} and {total}."""
    live, ended = sys.stderr.isatty(), threading.Event()
    running = Job.objects.filter(state=Job.State.RUNNING, kind__in=lines, total__gt=0)

    def watch() -> None:
        while not ended.wait(0.5 if live else LOGGED_EVERY):
            with suppress(DatabaseError):
                if job := running.filter(subject__startswith=f"{subject}:").last():
                    line = lines[job.kind].format(done=f"{job.done:,}", total=f"{job.total:,}")
                    click.echo(f"\r{line}\x1b[K" if live else line, err=True, nl=not live)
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
