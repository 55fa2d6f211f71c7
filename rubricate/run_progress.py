"""Showing a run's progress in the terminal, and pausing it on Ctrl-C."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click

from llm_autolabel import runs
from llm_autolabel.models import Run
from llm_autolabel.money import dollars
from rubricate.status_line import status_line

INTERRUPTED = "It was interrupted. Run the command again to go on."


@contextmanager
def following(run: Run) -> Iterator[None]:
    """The first Ctrl-C waits for the calls in flight, which are paid for. A second does not."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    before = {
        number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        with status_line(partial(_look_at, run.pk, interrupted)):
            yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if interrupted.is_set():
            runs.pause(run, INTERRUPTED)


def _look_at(pk: int, interrupted: threading.Event) -> str:
    if (run := Run.objects.defer("requests", "rubric_source").filter(pk=pk).first()) is None:
        return ""
    if interrupted.is_set() and run.state == Run.State.RUNNING:
        runs.pause(run, INTERRUPTED)
        start = "\n" * sys.stderr.isatty()
        click.echo(f"{start}Finishing the calls in flight; Ctrl-C drops them.", err=True)
    line = f"{run.done:,} of {run.total:,}, {run.failed:,} failed"
    return f"{line}, {dollars(run.spent)}" if run.spent else line
