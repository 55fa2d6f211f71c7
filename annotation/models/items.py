import secrets
from pathlib import PurePath

from django.db import models
from django.utils import timezone


class Dataset(models.Model):
    """The result of one import. It never changes, so the copies of a study share it.

    Nobody sees it until a study points to it: that one update publishes the import.
    """

    spec = models.JSONField(help_text="The study file's `items` and `imported_labels`")
    fields = models.JSONField(help_text="The names of the rubric fields that its items fill")
    shared_fields = models.JSONField(help_text="Those that are equal within a task")
    hidden_columns = models.JSONField(help_text="The file's other columns")
    checksum = models.CharField(max_length=64, help_text="The file's SHA-256")
    n_rows = models.PositiveIntegerField(help_text="In the file, before sampling")
    n_items = models.PositiveIntegerField()
    n_tasks = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return PurePath(self.spec["items"]["file"]).name

    @property
    def own_fields(self) -> list[str]:
        """Those that are each item's own: a reply, without its comment."""
        return [name for name in self.fields if name not in self.shared_fields]

    @property
    def selection(self) -> str:
        """How its items were picked, if that keeps figures on them from generalising."""
        return str(self.spec["items"].get("selection") or "")


class Item(models.Model):
    """What gets one label. Primary keys follow the order of tasks, and within one the file's."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(max_length=200, help_text="The researcher's id, unique in the file")
    row = models.PositiveIntegerField(help_text="Its place among the file's rows, from 1")
    task = models.PositiveIntegerField(help_text="Its page's place in the seeded shuffle, from 0")
    fields = models.JSONField(help_text="What raters see, shared fields included")
    hidden = models.JSONField(help_text="The file's other columns, which raters never see")

    class Meta:
        indexes = [models.Index(fields=["dataset", "task", "id"], name="items_of_a_task")]

    def __str__(self) -> str:
        return self.key


def upload_path(upload: models.Model, name: str) -> str:
    return secrets.token_hex(16) + PurePath(name).suffix.lower()[:10]


class Upload(models.Model):
    """A file that waits for its columns to be matched."""

    study = models.OneToOneField("annotation.Study", models.CASCADE, related_name="upload")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=upload_path)

    def __str__(self) -> str:
        return self.name
