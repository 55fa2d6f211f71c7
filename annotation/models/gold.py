from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.models.labels import LabelSet
from criteria import Outcome


class GoldSet(models.Model):
    """A sealed aggregate. Its row is written once, when all of its labels are in place.

    A label's `values` has the outcome, unless the item stayed tied. Its `detail` has `status`,
    `votes` as [value, count] pairs and, where they apply, `tie_break` and `posterior`.
    """

    class Method(models.TextChoices):
        MAJORITY = "majority", "Majority vote"
        DAWID_SKENE = "dawid-skene", "Dawid–Skene"

    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="gold_sets")
    number = models.PositiveIntegerField()
    label_set = models.OneToOneField(LabelSet, models.CASCADE, related_name="gold_set")
    source = models.ForeignKey(LabelSet, models.SET_NULL, null=True, related_name="+")
    source_name = models.CharField(max_length=300)
    scale = models.JSONField(help_text="Its outcome as the rubric had it: see `outcome`")
    method = models.CharField(max_length=20, choices=Method)
    counts = models.JSONField(help_text="The number of items with each status")
    simulated = models.BooleanField(help_text="Whether any vote was")
    checksum = models.CharField(max_length=64, help_text="See annotation.sealing.checksum")
    datasheet = models.JSONField(help_text="From reports.datasheet_facts")
    sealed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    sealed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_gold_number")]

    def __str__(self) -> str:
        return f"Gold set {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A gold set never changes. Seal a new one.")
        super().save(*args, **kwargs)

    @property
    def outcome(self) -> Outcome:
        scale, labels = self.scale, dict(self.scale["labels"])
        return Outcome(scale["name"], scale["label"], scale["level"], tuple(labels) or None, labels)

    @property
    def n_labelled(self) -> int:
        return int(sum(self.counts.values()) - self.counts.get("tied", 0))


class Tally(models.Model):
    """The latest count of a label set's votes on an outcome. It can always be made again."""

    source = models.ForeignKey(LabelSet, models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=200)
    stamp = models.CharField(max_length=50, help_text="The study's, for these figures")
    n_items = models.PositiveIntegerField(help_text="With a vote")
    n_votes = models.PositiveBigIntegerField()
    n_short = models.PositiveIntegerField(help_text="Items with fewer labels than the target")
    ties = models.JSONField(help_text="Items by primary key, whatever researchers made of them")
    short_ties = models.JSONField(help_text="Those of them with fewer labels than the target")
    counted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "outcome"], name="one_tally")]

    def __str__(self) -> str:
        return f"votes of {self.source} on {self.outcome}"
