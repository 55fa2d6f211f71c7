"""Making up for lost messages and dead workers."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from jobs import presence
from jobs.models import ACTIVE, Job
from jobs.registry import PERIODIC
from jobs.running import HEARTBEAT
from jobs.tasks import wake

LEASE = 5 * HEARTBEAT
RESEND_AFTER = timedelta(seconds=10)
MAX_DEATHS = 5


def sweep() -> None:
    """Safe to run from any number of workers at once."""
    free_abandoned()
    now = timezone.now()
    waiting = Job.objects.filter(state__in=ACTIVE, lease="", alive_at__lt=now - RESEND_AFTER)
    for job_id in list(waiting.values_list("pk", flat=True)):
        if waiting.filter(pk=job_id).update(alive_at=now):
            wake(job_id)
    for function in PERIODIC:
        function()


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
