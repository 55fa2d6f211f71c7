from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotation.models.labels import Rater
from annotation.models.studies import Arm


class Participant(models.Model):
    """Someone who has consented. Nothing is stored about those who decline."""

    class Ending(models.TextChoices):
        COMPLETED = "completed"
        NOTHING_LEFT = "nothing_left"
        STUDY_CLOSED = "study_closed"
        FAILED_COMPREHENSION = "failed_comprehension"
        FAILED_ATTENTION = "failed_attention"
        WITHDREW = "withdrew"
        LEFT = "left"  # the recruiter reports that they gave their place back, or ran out of time

    arm = models.ForeignKey(Arm, models.CASCADE, related_name="participants")
    rater = models.OneToOneField(Rater, models.CASCADE, related_name="participant")
    key = models.CharField(max_length=64, unique=True, help_text="The secret in their cookie")
    briefed = models.BooleanField(default=False, help_text="Past guidelines and comprehension")
    failed_attempts = models.PositiveSmallIntegerField(default=0, help_text="At comprehension")
    ending = models.CharField(max_length=20, choices=Ending, blank=True)
    withdrawn = models.BooleanField(default=False, help_text="Before their ending, or after it")
    plan = models.JSONField(help_text="What is still to be mixed in: see annotation.schedule")
    practice_pages = models.PositiveIntegerField(help_text="These are their first steps")
    tasks_wanted = models.PositiveIntegerField(null=True)
    tasks_done = models.PositiveIntegerField(default=0)
    pages_wanted = models.PositiveIntegerField(help_text="With checks and repeats, not practice")
    pages_done = models.PositiveIntegerField(default=0)
    step = models.PositiveIntegerField(default=0, help_text="Their latest assignment's")
    cursor = models.PositiveBigIntegerField(default=0, help_text="See annotation.quotas")
    joined_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now, help_text="It stays once they have ended")
    exposure = models.FloatField(default=0, help_text="Seconds with texts: see annotation.resting")
    exposure_at_rest = models.FloatField(default=0)
    rest_until = models.DateTimeField(null=True)
    pace = models.FloatField(null=True, help_text="Their median seconds an item, once they end")
    feedback = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.rater)


class Assignment(models.Model):
    """One page given to one participant."""

    class Kind(models.TextChoices):
        TASK = "task"
        REPEAT = "repeat"
        CHECK = "check"
        KNOWN = "known"
        PRACTICE = "practice"

    class State(models.TextChoices):
        OPEN = "open"
        LAPSED = "lapsed"  # back in the pool, though late work is still taken
        DONE = "done"
        SURPLUS = "surplus"  # done, with no place left in the task's quota
        SKIPPED = "skipped"

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="assignments", db_index=False
    )
    arm = models.ForeignKey(Arm, models.CASCADE, related_name="assignments", db_index=False)
    step = models.PositiveIntegerField(help_text="From 1: all that the browser knows it by")
    kind = models.CharField(max_length=20, choices=Kind)
    task = models.PositiveIntegerField(null=True)
    probe = models.JSONField(null=True, help_text="An item that is not the study's: see schedule")
    passed = models.BooleanField(null=True, help_text="Whether the probe was answered as expected")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    revision = models.PositiveIntegerField(default=0, help_text="How often it has been saved")
    shown_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, help_text="Set only while it holds a lease")
    seconds = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "step"], name="one_assignment_a_step"),
            models.UniqueConstraint(
                fields=["participant", "task", "kind"], name="nobody_gets_a_task_twice"
            ),
        ]
        indexes = [
            models.Index(
                fields=["arm", "expires_at"], condition=Q(expires_at__isnull=False), name="leases"
            ),
            models.Index(fields=["arm", "task"], condition=Q(state="surplus"), name="surplus"),
            # Unless told of the nulls, PostgreSQL takes nearly all rows for failed, and scans them.
            models.Index(
                fields=["participant"],
                condition=Q(passed=False, passed__isnull=False),
                name="failed_probes",
            ),
        ]

    def __str__(self) -> str:
        return f"step {self.step} of {self.participant}"

    @property
    def placed_task(self) -> int | None:
        """The task on whose quota this page needs a place. Repeats and probes need none."""
        return self.task if self.kind == Assignment.Kind.TASK else None

    @property
    def finished(self) -> bool:
        return self.state not in (Assignment.State.OPEN, Assignment.State.LAPSED)


class Quota(models.Model):
    """How many places on a task are taken in an arm. See annotation.quotas."""

    arm = models.ForeignKey(Arm, models.CASCADE, related_name="quotas", db_index=False)
    task = models.PositiveIntegerField()
    target = models.PositiveIntegerField()
    taken = models.PositiveIntegerField(default=0)
    ticket = models.PositiveBigIntegerField(null=True, help_text="Its place in line; null if full")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["arm", "task"], name="one_quota_a_task"),
            models.CheckConstraint(condition=Q(taken__lte=F("target")), name="never_past_target"),
        ]
        indexes = [
            models.Index(
                fields=["arm", "ticket"], condition=Q(ticket__isnull=False), name="open_quotas"
            )
        ]

    def __str__(self) -> str:
        return f"task {self.task} in {self.arm}"
