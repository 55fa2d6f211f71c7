"""Estimators of PONOS from the message alone."""

from django.db import models
from django.utils import timezone

from annotation.models import Dataset, LabelSet, Study
from training.models.base import HasFolder


class Split(models.Model):
    """Measured PONOS as it stood, parted by post. Estimators on one split can be compared."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="splits")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=32, help_text="Of its labels' name and both sides")
    labels = models.CharField(max_length=400, help_text="The name of the set that gave PONOS")
    outcome = models.CharField(max_length=200)
    seed = models.PositiveBigIntegerField()
    simulated = models.BooleanField()
    training = models.JSONField(help_text="A task, its post and its PONOS, for each message")
    held_out = models.JSONField(help_text="Likewise")
    counts = models.JSONField(help_text="Of each side's messages and posts, and of those left out")
    mean = models.FloatField(help_text="Of the training side's PONOS")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "dataset", "fingerprint"], name="one_split")
        ]

    def __str__(self) -> str:
        return f"{self.outcome} by {self.labels}, split {self.pk}"


class Estimator(HasFolder):
    class Method(models.TextChoices):
        TFIDF = "tfidf", "TF-IDF with ridge"
        SBERT = "sbert", "Sentence-BERT"
        LLM = "llm", "Replies by an LLM"
        LORA = "lora", "Replies by a tuned generator"

    study = models.ForeignKey(Study, models.CASCADE, related_name="estimators")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    method = models.CharField(max_length=20, choices=Method)
    plan = models.JSONField(help_text="See training.estimators.plans.Plan")
    labels = models.ForeignKey(
        LabelSet, models.SET_NULL, null=True, related_name="+", help_text="They give PONOS"
    )
    instrument = models.ForeignKey(
        LabelSet, models.SET_NULL, null=True, related_name="+", help_text="Labels its replies"
    )
    split = models.ForeignKey(Split, models.CASCADE, null=True, related_name="estimators")
    stage = models.CharField(max_length=50, blank=True, help_text="What its job is counting")
    trained = models.BooleanField(default=False)
    ready = models.BooleanField(default=False, help_text="It has met every held-out message")
    facts = models.JSONField(default=dict, help_text="What its training found, such as losses")
    spent = models.FloatField(default=0, help_text="Dollars, with the most that unsure calls cost")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "dataset", "name"], name="one_estimator_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def subject(self) -> str:
        return f"{self.study.subject}:estimator-{self.pk}"

    @property
    def writes_replies(self) -> bool:
        return self.method in (self.Method.LLM, self.Method.LORA)


class Estimate(models.Model):
    """What an estimator made of a held-out message, or of one that a researcher typed."""

    estimator = models.ForeignKey(Estimator, models.CASCADE, related_name="estimates")
    task = models.PositiveIntegerField(null=True, help_text="Of a held-out message")
    question = models.CharField(max_length=32, blank=True, help_text="Groups a typed one's rows")
    fields = models.JSONField(null=True, help_text="A typed message, with its context")
    replies = models.JSONField(null=True, help_text="Generated: each `text` and its `sentiment`")
    value = models.FloatField(null=True)
    failure = models.TextField(blank=True, help_text="Why it has no value")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["estimator", "task"], name="one_estimate")]

    def __str__(self) -> str:
        return f"estimate {self.pk} by {self.estimator}"

    @property
    def subject(self) -> str:
        return f"{self.estimator.subject}:estimate-{self.pk}"

    @property
    def finished(self) -> bool:
        return self.value is not None or bool(self.failure)
