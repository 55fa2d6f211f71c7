"""Making up for lost messages and dead workers."""

from collections.abc import Container
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from jobs import presence
from jobs.models import ACTIVE, Job
from jobs.queues import DEFAULT_QUEUE, MODELS_QUEUE
from jobs.registry import PERIODIC, queue_of
from jobs.running import HEARTBEAT, MAX_DEATHS
from jobs.tasks import send

LEASE = 5 * HEARTBEAT
RESEND_AFTER = timedelta(seconds=10)


def sweep() -> None:
    """Safe to run from any number of workers at once."""
    free_abandoned()
    if settings.HAS_BROKER:
        send_due((DEFAULT_QUEUE, MODELS_QUEUE))
    for function in PERIODIC:
        function()


def send_due(queues: Container[str]) -> None:
    now = timezone.now()
    due = Job.objects.filter(state__in=ACTIVE, lease="", alive_at__lt=now - RESEND_AFTER)
    for job_id, kind in list(due.values_list("pk", "kind")):
        if queue_of(kind) in queues and due.filter(pk=job_id).update(alive_at=now):
            send(job_id)


def wake(job_id: int) -> None:
    """With no broker a message reaches no other process, so the job is made due in its place."""
    if settings.HAS_BROKER:
        send(job_id)
    else:
        Job.objects.filter(pk=job_id, lease="").update(alive_at=timezone.now() - RESEND_AFTER)


def free_abandoned() -> None:
    """Take back the jobs whose worker has died, or whose heartbeat has stopped."""
    now = timezone.now()
    held = Job.objects.filter(state=Job.State.RUNNING).exclude(lease="")
    dead = list(filter(presence.has_died, held.values_list("lease", flat=True)))
    abandoned = held.filter(Q(alive_at__lt=now - LEASE) | Q(lease__in=dead))
    if abandoned.exists():  # a read first: on SQLite even an empty update waits for the writer
        abandoned.filter(deaths__gte=MAX_DEATHS - 1).update(
            state=Job.State.FAILED,
            message=f"Its worker died {MAX_DEATHS} times at the same step, perhaps out of memory.",
        )
        abandoned.update(lease="", deaths=F("deaths") + 1, alive_at=now - RESEND_AFTER)
    for lease in dead:
        presence.forget(lease)
