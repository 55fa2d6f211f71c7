from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone


class LabelSet(models.Model):
    """The raters of one origin."""

    class Kind(models.TextChoices):
        PEOPLE = "people"  # an arm's participants
        MODEL = "model"
        IMPORT = "import"
        TIE_BREAK = "tie_break"  # researchers' extra labels, given blind
        DECISION = "decision"  # researchers' rulings, given with the votes in view
        GOLD = "gold"

    kind = models.CharField(max_length=20, choices=Kind)
    name = models.CharField(max_length=300)
    study = models.ForeignKey("annotation.Study", models.CASCADE, null=True, related_name="+")
    dataset = models.ForeignKey(
        "annotation.Dataset",
        models.CASCADE,
        null=True,
        related_name="label_sets",
        help_text="In place of a study, for a column of the items file",
    )
    arm = models.ForeignKey(
        "annotation.Arm",
        models.CASCADE,
        null=True,
        related_name="label_sets",
        help_text="The arm under whose rubric its labels were given",
    )
    outcome = models.CharField(max_length=200, blank=True, help_text="Where it gives only one")
    settles = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        related_name="settlements",
        help_text="For tie-breaks and decisions, the set whose ties they settle",
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(study__isnull=True) ^ Q(dataset__isnull=True),
                name="label_set_has_one_home",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Rater(models.Model):
    """A person, a model, an imported column or a vote."""

    label_set = models.ForeignKey(LabelSet, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=300, help_text="For people, a pseudonym")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    simulated = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)
    exclusion_reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["label_set", "name"], name="one_rater_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Label(models.Model):
    """One rater's answers on one item."""

    class Status(models.TextChoices):
        COUNTED = "counted"
        SURPLUS = "surplus"  # it came late, and the task had filled
        REPEAT = "repeat"  # the second look of a consistency repeat
        SUPERSEDED = "superseded"  # a later revision corrected it
        SKIPPED = "skipped"  # the person chose not to answer
        REFUSED = "refused"  # the model declined
        UNREADABLE = "unreadable"  # the model's answer was cut off or broke the rubric

    label_set = models.ForeignKey(LabelSet, models.CASCADE, related_name="labels", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="labels", db_index=False)
    item = models.ForeignKey("annotation.Item", models.CASCADE, related_name="labels")
    rubric = models.ForeignKey(
        "annotation.RubricVersion", models.PROTECT, null=True, related_name="+", db_index=False
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.COUNTED)
    answers = models.JSONField(default=dict, help_text="From criteria.clean_answers")
    values = models.JSONField(default=dict, help_text="By outcome, from criteria.score")
    detail = models.JSONField(null=True, help_text="How it came about: votes, a model's evidence")
    seconds = models.FloatField(null=True, help_text="Its page's time, shared among its items")
    sequence = models.PositiveIntegerField(default=0, help_text="Its page's step, for people")
    revision = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["rater", "sequence", "item", "revision"], name="one_label_a_submission"
            ),
            models.UniqueConstraint(
                fields=["rater", "item"], condition=Q(status="counted"), name="one_counted_label"
            ),
        ]
        indexes = [
            models.Index(fields=["label_set", "item"], name="labels_of_a_set"),
            # SQLite uses it only for a query that excludes counted labels in just these words.
            models.Index(
                fields=["label_set", "item"], condition=~Q(status="counted"), name="set_aside"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.rater} on {self.item}"
