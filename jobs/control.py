"""Starting, cancelling and waiting for jobs."""

import time
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from jobs.models import ACTIVE, Job
from jobs.running import run_step
from jobs.sweep import free_abandoned, wake
from tabular.errors import InputError


def start(kind: str, subject: str, **params: Any) -> Job:
    """Hand a job to the workers. A subject has one active job of a kind: this returns it."""
    job = _active_job(kind, subject, params)
    transaction.on_commit(partial(wake, job.pk))
    return job


def run_here(kind: str, subject: str, **params: Any) -> Job:
    """Run a job to its end in this process, which needs no worker and no broker."""
    job = _active_job(kind, subject, params)
    while job.active:
        stepped = run_step(job.pk)
        job.refresh_from_db()
        if job.active and not stepped:  # a worker has it, or had it and died
            free_abandoned()
            time.sleep(0.2)
    if job.state != Job.State.DONE:
        raise InputError(job.message or "The job was cancelled.")
    return job


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=ACTIVE).update(state=Job.State.CANCELLED)


def cancel_latest(kind: str, subject: str) -> None:
    if job := latest(kind, subject):
        cancel(job)


def latest(kind: str, subject: str) -> Job | None:
    return Job.objects.filter(kind=kind, subject=subject).order_by("pk").last()


def under(subject: str) -> QuerySet[Job]:
    """The jobs of a subject, and of its parts."""
    return Job.objects.filter(Q(subject=subject) | Q(subject__startswith=f"{subject}:"))


def latest_of_each(jobs: QuerySet[Job]) -> dict[str, Job]:
    """By subject. Read them before what they work on: a job that ends in between must not leave
    a page at rest on old figures."""
    return {job.subject: job for job in jobs.order_by("pk")}


def _active_job(kind: str, subject: str, params: dict[str, Any]) -> Job:
    active = Job.objects.filter(state__in=ACTIVE)
    return active.get_or_create(kind=kind, subject=subject, defaults={"params": params})[0]
