from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Interrupted(Exception):
    """The job was cancelled, or has passed to another worker."""


class NotYet(Exception):
    """A handler waits for something outside. It frees its worker, and the sweep calls it again."""


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=50, help_text="The name of its handler")
    subject = models.CharField(max_length=100, help_text="What it works on, such as study:3")
    params = models.JSONField(default=dict)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    message = models.TextField(blank=True, help_text="Why it failed")
    lease = models.CharField(max_length=32, blank=True, help_text="Empty between two steps")
    alive_at = models.DateTimeField(default=timezone.now, help_text="Last heartbeat or message")
    deaths = models.PositiveSmallIntegerField(default=0, help_text="Workers lost on this step")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "subject"],
                condition=Q(state__in=["queued", "running"]),
                name="one_active_job",
            )
        ]
        indexes = [models.Index(fields=["subject", "kind"]), models.Index(fields=["state"])]

    def __str__(self) -> str:
        return f"{self.kind} of {self.subject}"

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    def update_if_held(self, **values: Any) -> bool:
        """Write to the row, unless it was cancelled or given to another worker meanwhile."""
        held = Job.objects.filter(pk=self.pk, state=Job.State.RUNNING, lease=self.lease)
        return bool(held.update(alive_at=timezone.now(), **values))

    def progress(self, done: int, total: int) -> None:
        """Record progress, or raise Interrupted.

        Called inside the transaction that stores a piece of work, it makes sure that only the
        worker that holds the job stores anything.
        """
        if not self.update_if_held(done=done, total=total):
            raise Interrupted
        self.done, self.total = done, total


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)
