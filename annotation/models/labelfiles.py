from django.db import models

from annotation.models.items import upload_path


class LabelUpload(models.Model):
    """A file of labels that waits for its columns to be matched."""

    study = models.OneToOneField("annotation.Study", models.CASCADE, related_name="label_upload")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=upload_path)

    def __str__(self) -> str:
        return self.name


class ImportedSet(models.Model):
    """Where a label set came from, if it was imported from a file of labels."""

    label_set = models.OneToOneField("annotation.LabelSet", models.CASCADE, related_name="origin")
    file = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64, help_text="Equal for the same labels in any file")
    n_raters = models.PositiveIntegerField()
    n_items = models.PositiveIntegerField()
    n_labels = models.PositiveIntegerField(help_text="Those with the status counted")
    n_repeats = models.PositiveIntegerField()
    notes = models.JSONField(help_text="What in the file was left out, or not taken literally")

    def __str__(self) -> str:
        return self.file
