from django.db import models
from django.utils import timezone


class Report(models.Model):
    """A study's latest figures. They can always be computed again from its labels."""

    study = models.OneToOneField("annotation.Study", models.CASCADE, related_name="report")
    figures = models.JSONField(null=True, help_text="From reports.figures")
    stamp = models.CharField(max_length=50, blank=True, help_text="The study's, for these figures")
    computed_at = models.DateTimeField(null=True)
    tried_stamp = models.CharField(max_length=50, blank=True, help_text="At the latest attempt")
    rest_until = models.DateTimeField(default=timezone.now, help_text="No sweep starts it sooner")

    def __str__(self) -> str:
        return f"agreement of {self.study}"
