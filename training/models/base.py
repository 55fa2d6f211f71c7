from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete

from annotation.models.studies import new_token
from training import folders


class HasFolder(models.Model):
    """A row that may own a folder of weights, which goes when the row does."""

    folder_name = models.CharField(max_length=32, unique=True, default=new_token)

    class Meta:
        abstract = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        post_delete.connect(_remove_folder, sender=cls)  # unlike delete(), it sees cascades

    @property
    def folder(self) -> Path:
        return Path(settings.MODELS_ROOT, self.folder_name)


def _remove_folder(instance: HasFolder, **_: Any) -> None:
    transaction.on_commit(partial(folders.remove, instance.folder))
