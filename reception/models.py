from django.db import models
from django.utils import timezone

from annotation.models import Dataset, LabelSet, Study


class Scorer(models.Model):
    """Gives each message a number from its text alone. Higher means more toxic."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="scorers")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=50, help_text="The handler of its job")
    origin = models.TextField(help_text="Where its scores come from, in words")
    categories = models.JSONField(default=list, help_text="Scored besides the main score")
    state = models.JSONField(default=dict, help_text="Its handler's own. `delay` says why it waits")
    pending = models.BinaryField(null=True, help_text="An import's doubles by task, until stored")
    simulated = models.BooleanField(default=False)
    cursor = models.PositiveIntegerField(default=0, help_text="No task before it is waiting")
    n_scored = models.PositiveIntegerField(default=0)
    n_failed = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "dataset", "name"], name="one_scorer_a_name")
        ]

    def __str__(self) -> str:
        return self.name + " (simulated)" * self.simulated

    @property
    def subject(self) -> str:
        return f"{self.study.subject}:scorer-{self.pk}"


class Score(models.Model):
    """What a scorer made of one task's message: numbers, or the reason why there are none."""

    scorer = models.ForeignKey(Scorer, models.CASCADE, related_name="scores", db_index=False)
    task = models.PositiveIntegerField()
    numbers = models.BinaryField(null=True, help_text="Doubles: the score, then each category's")
    failure = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scorer", "task"], name="one_score")]

    def __str__(self) -> str:
        return f"{self.scorer} on task {self.task + 1}"


class Digest(models.Model):
    """A label set's reading of every reply, so that a page need not read the labels again when
    one of its choices changes. It can always be made again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    label_set = models.ForeignKey(LabelSet, models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=200)
    stamp = models.CharField(max_length=100)
    messages = models.BinaryField(help_text="Parquet")
    replies = models.BinaryField(help_text="Parquet")
    notes = models.JSONField(help_text="Columns of the items that could not be read")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "label_set", "outcome"], name="one_digest")
        ]

    def __str__(self) -> str:
        return f"replies by {self.label_set} on {self.outcome}"
