from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Arm, Dataset, Item, LabelSet, Study
from criteria import Rubric, parse_rubric


class Connection(models.Model):
    """A model on a server. Its address and model never change: a new definition is a new row."""

    class Origin(models.TextChoices):
        OPERATOR = "operator"  # `rubricate connection add`
        ENVIRONMENT = "environment"  # OPENAI_API_KEY, while no connection is defined
        COMMAND = "command"  # the options of `rubricate autolabel`; only that command uses it
        REMOVED = "removed"

    origin = models.CharField(max_length=20, choices=Origin)
    name = models.CharField(max_length=100)
    base_url = models.CharField(max_length=500)
    model = models.CharField(max_length=150)
    key_variable = models.CharField(max_length=100, blank=True, help_text="Never the key itself")
    prices = models.JSONField(null=True, help_text="See llm_autolabel.money.Prices")
    max_budget = models.FloatField(null=True, help_text="Dollars, for one run")
    concurrency = models.PositiveIntegerField(help_text="The most calls in flight, for one run")
    timeout = models.FloatField(help_text="Seconds")
    cap_parameter = models.CharField(max_length=30, help_text="The name of the output limit")
    prompt_cache = models.BooleanField(help_text="It takes explicit cache breakpoints")
    batch_limit = models.PositiveIntegerField(help_text="Requests queued at once; 0: no Batch API")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=Q(origin="operator"), name="one_connection_a_name"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name}: {self.model}"


class Run(models.Model):
    """One model's labelling of an arm's items. Its row is the lock on its counts and its budget."""

    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        DONE = "done"

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    arm = models.ForeignKey(Arm, models.CASCADE, related_name="runs")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    connection = models.ForeignKey(Connection, models.PROTECT, related_name="runs")
    label_set = models.OneToOneField(
        LabelSet, models.CASCADE, null=True, related_name="run", help_text="A trial has none"
    )
    name = models.CharField(max_length=300)
    options = models.JSONField(help_text="See llm_autolabel.options.Options")
    rubric_source = models.TextField(help_text="A trial does not stop its rubric being edited")
    requests = models.TextField(help_text="JSON, whose key order counts: by step, less the item")
    fingerprint = models.CharField(max_length=64, help_text="Of all that shapes its answers")
    last_item = models.PositiveBigIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.PAUSED)
    message = models.TextField(blank=True, help_text="Why it is paused")
    lanes = models.JSONField(default=list, help_text="For each job: its cursor, what it reserved")

    total = models.PositiveBigIntegerField(help_text="Items times repeats")
    labelled = models.PositiveBigIntegerField(default=0)
    failed = models.PositiveBigIntegerField(default=0)
    tally = models.JSONField(default=dict, help_text="Calls, tokens, misquotes and own scores")
    spent = models.FloatField(default=0, help_text="Dollars, by the usage that replies reported")
    unconfirmed = models.FloatField(default=0, help_text="The most that other calls can have cost")
    imported = models.BooleanField(default=False, help_text="Only its own study reuses its answers")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def subject(self) -> str:
        """What its jobs' subjects start with."""
        return f"study:{self.study_id}:run:{self.pk}:"

    @property
    def is_trial(self) -> bool:
        return self.label_set_id is None

    @property
    def done(self) -> int:
        return self.labelled + self.failed

    @property
    def reserved(self) -> float:
        """The most that the calls in flight can cost."""
        return float(sum(lane["reserved"] for lane in self.lanes))

    @cached_property
    def rubric(self) -> Rubric:
        return parse_rubric(self.rubric_source)

    def lock(self, *fields: str) -> None:
        """Inside a transaction: lock the row, and read it afresh."""
        locked = Run.objects.select_for_update(no_key=True)
        self.refresh_from_db(from_queryset=locked, fields=fields or None)

    def change(self, **values: Any) -> None:
        Run.objects.filter(pk=self.pk).update(**values)
        vars(self).update(values)


class Batch(models.Model):
    """A file of requests that is with the Batch API. The row goes when its results are stored."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="batches")
    file_id = models.CharField(max_length=200, blank=True)
    remote_id = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    check_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.remote_id or f"batch {self.pk}"


class Cause(models.TextChoices):
    REFUSED = "refused", "The model refused"
    FILTERED = "filtered", "A content filter withheld the answer"
    CUT_OFF = "cut_off", "The answer was cut off"
    INVALID = "invalid", "The answer broke the rubric"
    REJECTED = "rejected", "The server rejected the request"
    NO_REPLY = "no_reply", "The server failed or did not reply"


class Call(models.Model):
    """One step's request for one item, and what came back. Good ones are the answer cache."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="calls", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repeat = models.PositiveSmallIntegerField(help_text="From 0")
    step = models.CharField(max_length=80)
    key = models.CharField(max_length=32, db_index=True, help_text="Of all that shapes the answer")
    prompt = models.TextField(help_text="The request's last message; the run has the rest")
    batch = models.ForeignKey(
        Batch, models.CASCADE, null=True, related_name="calls", help_text="Set while it is awaited"
    )
    reply = models.TextField(blank=True, help_text="The answer; for a failure, the whole reply")
    answered_by = models.CharField(max_length=200, blank=True, help_text="As the server names it")
    cause = models.CharField(max_length=20, choices=Cause, blank=True)
    message = models.TextField(blank=True)
    cost = models.FloatField(default=0)
    seconds = models.FloatField(default=0)
    reused = models.BooleanField(default=False, help_text="It came from the cache")
    final = models.BooleanField(default=False, help_text="It ended its item, until a retry")
    misquoted = models.BooleanField(default=False, help_text="On a final call, for its item")
    differs = models.BooleanField(default=False, help_text="Likewise: the model's own score does")

    class Meta:
        indexes = [
            models.Index(fields=["run", "item"], name="calls_of_an_item"),
            models.Index(
                fields=["run", "cause", "item"], condition=Q(final=True), name="final_calls"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.step} of item {self.item_id}"
