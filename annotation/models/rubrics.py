from django.conf import settings
from django.db import models
from django.utils import timezone

from criteria import Rubric, parse_rubric


class RubricVersion(models.Model):
    """A rubric file as a researcher saved it. Built-in rubrics are copied here when first used,
    so that an upgrade never changes a study."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="rubrics")
    name = models.CharField(max_length=200)
    number = models.PositiveIntegerField()
    source = models.TextField()
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "name", "number"], name="one_rubric_version")
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    def newer(self) -> "RubricVersion | None":
        """Its owner's latest version of the same name, unless this is that."""
        same = RubricVersion.objects.filter(owner=self.owner_id, name=self.name).defer("source")
        return same.filter(number__gt=self.number).order_by("number").last()

    @property
    def parsed(self) -> Rubric:
        return parse_rubric(self.source)
