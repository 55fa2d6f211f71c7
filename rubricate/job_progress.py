"""Showing in the terminal how far a command's jobs are."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

from jobs import control
from jobs.models import Job
from rubricate.status_line import status_line


def watching(subject: str, lines: Mapping[str, str]) -> AbstractContextManager[None]:
    """Follows the running jobs of a study. `lines` has, by kind, one with {done} and {total}."""
    running = control.under(subject).filter(state=Job.State.RUNNING, kind__in=lines, total__gt=0)

    def describe() -> str:
        job = running.last()
        return lines[job.kind].format(done=f"{job.done:,}", total=f"{job.total:,}") if job else ""

    return status_line(describe)
