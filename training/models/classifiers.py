from typing import Any

from django.db import models
from django.utils import timezone

from annotation.models import Dataset, LabelSet, Study
from training.heads import OTHERWISE
from training.models.base import HasFolder

TFIDF = "tfidf"


class TrainedModel(HasFolder):
    """One training on a label set. Its folder is of use once it has `results`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="trained_models")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    base_model = models.CharField(max_length=500, help_text="A name, a folder or “tfidf”")
    source = models.ForeignKey(LabelSet, models.SET_NULL, null=True, related_name="+")
    source_name = models.CharField(max_length=300)
    outcome = models.CharField(max_length=200)
    fields = models.JSONField(help_text="The items' fields that it reads")
    plan = models.JSONField(help_text="A training.distilling.plan.Plan")
    evaluate_on = models.ForeignKey(
        Study, models.SET_NULL, null=True, related_name="+", help_text="Its texts are kept out"
    )
    simulated = models.BooleanField(default=False, help_text="Whether any of its labels was")
    results = models.JSONField(null=True, help_text="See training.distilling.running")
    seen = models.BinaryField(default=bytes, help_text="The fingerprints of its training texts")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_model_a_name")]

    def __str__(self) -> str:
        return self.name + " (simulated)" * self.simulated

    @property
    def subject(self) -> str:
        return f"{self.study.subject}:model-{self.pk}"

    @property
    def is_tfidf(self) -> bool:
        return self.base_model == TFIDF

    @property
    def has_weights(self) -> bool:
        return bool(self.results) and self.folder.is_dir()

    @property
    def values(self) -> list[Any]:
        """The outcome's value for each of its classes."""
        return [each["value"] for each in (self.results or {})["classes"]]


class Classifier(models.Model):
    """A model as a rater of one study's items: one that was trained here, or a pretrained one."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="classifiers")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    trained = models.ForeignKey(
        TrainedModel, models.SET_NULL, null=True, related_name="classifiers"
    )
    pretrained = models.CharField(max_length=500, blank=True, help_text="A name or a folder")
    outcome = models.CharField(max_length=200)
    fields = models.JSONField(help_text="The items' fields that it reads")
    mapping = models.JSONField(default=dict, help_text="A pretrained one's: a heads.Mapping")
    label_set = models.OneToOneField(
        LabelSet, models.CASCADE, null=True, related_name="classifier", help_text="Once it labels"
    )
    n_labelled = models.PositiveIntegerField(default=0)
    n_seen = models.PositiveIntegerField(default=0, help_text="Left out: it was trained on them")
    n_empty = models.PositiveIntegerField(default=0, help_text="Left out: they have no text")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def subject(self) -> str:
        return f"{self.study.subject}:classifier-{self.pk}"

    @property
    def meaning(self) -> str:
        pairs = sorted(self.mapping.items(), key=lambda pair: pair[0] == OTHERWISE)
        return ", ".join(
            f"anything else is {value}" if label == OTHERWISE else f"“{label}” is {value}"
            for label, value in pairs
        )

    @property
    def n_done(self) -> int:
        """It goes through the items in order."""
        return self.n_labelled + self.n_seen + self.n_empty
