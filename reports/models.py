from django.db import models
from django.utils import timezone


class Report(models.Model):
    """The latest answer to one `Ask`. It can always be computed again from the labels."""

    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="reports")
    key = models.CharField(max_length=32, help_text="The page and its choices: Ask.key")
    document = models.TextField(blank=True, help_text="Document.as_json")
    stamp = models.TextField(blank=True, help_text="The study's, for this document")
    computed_at = models.DateTimeField(null=True)
    tried_stamp = models.TextField(blank=True, help_text="At the latest attempt")
    rest_until = models.DateTimeField(default=timezone.now, help_text="No job starts it sooner")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_report_an_ask")]

    def __str__(self) -> str:
        return f"report {self.key} of {self.study}"
