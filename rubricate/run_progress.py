"""Showing a run's progress in the terminal, and pausing it on Ctrl-C."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from django.db import DatabaseError, connection

from llm_autolabel import runs
from llm_autolabel.models import Run
from llm_autolabel.money import dollars

INTERRUPTED = "It was interrupted. Run the command again to go on."
LOGGED_EVERY = 30  # seconds, where standard error is no terminal


@contextmanager
def following(run: Run) -> Iterator[None]:
    """The first Ctrl-C waits for the calls in flight, which are paid for. A second does not."""
    ended, interrupted = threading.Event(), threading.Event()

    def interrupt(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    before = {
        number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)
    }
    watcher = threading.Thread(target=_watch, args=[run.pk, ended, interrupted], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        for number, handler in before.items():
            signal.signal(number, handler)
        if interrupted.is_set():
            runs.pause(run, INTERRUPTED)


def _watch(pk: int, ended: threading.Event, interrupted: threading.Event) -> None:
    live, logged = sys.stderr.isatty(), time.monotonic()
    while not ended.wait(0.25):
        with suppress(DatabaseError, Run.DoesNotExist):
            run = Run.objects.defer("requests", "rubric_source").get(pk=pk)
            if interrupted.is_set() and run.state == Run.State.RUNNING:
                runs.pause(run, INTERRUPTED)
                click.echo(
                    "\n" * live + "Finishing the calls in flight; Ctrl-C drops them.", err=True
                )
            line = f"{run.done:,} of {run.total:,}, {run.failed:,} failed"
            line += f", {dollars(run.spent)}" if run.spent else ""
            if live:
                click.echo(f"\r{line}\x1b[K", err=True, nl=False)
            elif time.monotonic() - logged > LOGGED_EVERY:
                logged = time.monotonic()
                click.echo(line, err=True)
    if live:
        click.echo("\r\x1b[K", err=True, nl=False)
    connection.close()
