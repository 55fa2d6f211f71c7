import secrets
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.db.models import F, Q, Sum
from django.urls import reverse
from django.utils import timezone

from annotation.models.items import Dataset, Item
from annotation.models.labels import Label, LabelSet
from annotation.models.rubrics import RubricVersion
from annotation.roles import Right, Role, roles_with
from annotation.studyfile import Care, Quality
from criteria import Outcome

if TYPE_CHECKING:
    from django.contrib.auth.base_user import AbstractBaseUser
    from django.contrib.auth.models import AnonymousUser


def new_token() -> str:
    return secrets.token_hex(12)


class StudyQuerySet(models.QuerySet["Study"]):
    def live(self) -> "StudyQuerySet":
        return self.exclude(state=Study.State.DELETED)

    def of(
        self, user: "AbstractBaseUser | AnonymousUser", right: Right = Right.READ
    ) -> "StudyQuerySet":
        """The studies on which a user holds a right. Every page starts from here."""
        if not user.pk:
            return self.none()
        return self.live().filter(
            memberships__user=user.pk, memberships__role__in=roles_with(right)
        )

    def with_role(self) -> "StudyQuerySet":
        """After `of`: each study with that user's `role`."""
        return self.annotate(role=F("memberships__role"))


class Study(models.Model):
    """Its settings are described, with their defaults, in `annotation.studyfile.Settings`."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"
        DELETED = "deleted"  # hidden at once, while a job removes its rows

    name = models.CharField(max_length=200)
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="studies")
    is_demo = models.BooleanField(default=False, help_text="Only a demo counts simulated raters")
    is_dry_run = models.BooleanField(default=False, help_text="A demo that is a copy of a study")
    changes = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    labels_per_item = models.PositiveIntegerField()
    tasks_per_participant = models.PositiveIntegerField(null=True)
    attention_checks = models.PositiveIntegerField()
    repeats = models.PositiveIntegerField()
    practice = models.PositiveIntegerField()
    minutes_per_task = models.PositiveIntegerField()
    recruitment = models.CharField(max_length=20)
    content_warning = models.TextField(blank=True)
    consent = models.TextField()
    closing = models.TextField()
    quality = models.JSONField(default=dict, help_text="A studyfile.Quality, less its defaults")
    care = models.JSONField(default=dict, help_text="A studyfile.Care, less its defaults")

    objects = StudyQuerySet.as_manager()

    role: str  # see StudyQuerySet.with_role

    def __str__(self) -> str:
        return self.name

    @property
    def entry_path(self) -> str:
        return reverse("annotate:entry", args=[self.token])

    @property
    def subject(self) -> str:
        """What its jobs are filed under."""
        return f"study:{self.pk}"

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.minutes_per_task)

    @property
    def quality_plan(self) -> Quality:
        return Quality(**self.quality)

    @property
    def care_plan(self) -> Care:
        return Care(**self.care)

    @property
    def n_tasks(self) -> int:
        return self.dataset.n_tasks if self.dataset else 0

    def allows(self, user: "AbstractBaseUser | AnonymousUser", right: Right) -> bool:
        return Study.objects.of(user, right).filter(pk=self.pk).exists()

    def items(self) -> models.QuerySet[Item]:
        return Item.objects.filter(dataset=self.dataset_id or 0)

    def label_sets(self) -> models.QuerySet[LabelSet]:
        """Its own label sets, and those that were imported with its items."""
        return LabelSet.objects.filter(Q(study=self) | Q(dataset=self.dataset_id or 0))

    def admits(self, rater: str = "") -> Q:
        """A filter for raters, or for rows with that path to one. Only a demo admits simulated."""
        return Q() if self.is_demo else Q(**{f"{rater}__simulated".lstrip("_"): False})

    def counted(self, labels: models.QuerySet[Label]) -> models.QuerySet[Label]:
        return labels.filter(
            self.admits("rater"), status=Label.Status.COUNTED, rater__excluded=False
        )

    def counted_labels(self, label_set: LabelSet) -> models.QuerySet[Label]:
        """The labels of a set that may enter agreement and gold: one for a rater and item."""
        return self.counted(label_set.labels.all())

    def outcomes(self) -> dict[str, Outcome]:
        """The outcomes of all arms. Where arms share a name, the first arm's describes it."""
        found: dict[str, Outcome] = {}
        for arm in self.arms.select_related("rubric"):
            for name, outcome in arm.rubric.parsed.outcomes.items():
                found.setdefault(name, outcome)
        return found

    def lock(self) -> list["Arm"]:
        """Inside a transaction: lock the study, then its arms, and read them afresh."""
        self.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
        return list(self.arms.select_for_update(no_key=True))

    def touch(self) -> None:
        """Make reports stale. Annotators' labels count on their arm, whose lock they hold."""
        Study.objects.filter(pk=self.pk).update(changes=F("changes") + 1)

    def stamp(self) -> str:
        """A value that differs whenever the labels that count may have changed."""
        row = Study.objects.filter(pk=self.pk).values_list("changes").annotate(Sum("arms__changes"))
        return "{}.{}".format(*row.get())


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role, default=Role.RESEARCHER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.study}"


class Arm(models.Model):
    """Its row is the lock that orders all changes to its participants and quotas."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="arms")
    name = models.CharField(max_length=100)
    rubric = models.ForeignKey(RubricVersion, models.PROTECT, related_name="arms")
    label_set = models.OneToOneField(LabelSet, models.CASCADE, related_name="own_arm")
    next_task = models.PositiveIntegerField(default=0, help_text="The first task with no quota")
    next_ticket = models.PositiveBigIntegerField(default=0)
    changes = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_arm_a_name")]

    def __str__(self) -> str:
        return self.name
