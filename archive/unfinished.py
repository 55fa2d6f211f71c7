"""An import's rows are hidden until one transaction publishes them. They can be told by a mark."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from annotation import deleting
from annotation.models import RubricVersion, Study
from jobs import control
from llm_autolabel.models import Connection

PREFIX = "importing:"  # no slug and no username has a colon
ABANDONED_AFTER = timedelta(hours=1)


def begin() -> str:
    """Returns the mark. An inactive account of that name stands for the import, and its
    `last_login` says when the import was last at work."""
    mark = f"{PREFIX}{secrets.token_hex(8)}:"
    User.objects.create_user(mark, is_active=False, is_guest=True, last_login=timezone.now())
    return mark


def keep_alive(mark: str) -> bool:
    """False once the sweep has taken it for dead."""
    alive = User.objects.filter(username=mark, last_login__gt=timezone.now() - ABANDONED_AFTER)
    return bool(alive.update(last_login=timezone.now()))


def discard(mark: str) -> None:
    """It writes short batches, and can be cut off and run again."""
    for study in Study.objects.filter(slug=mark):
        while not deleting.purge_study(study.pk):
            pass
        if study.dataset_id:
            deleting.purge_dataset_here(study.dataset_id)
    with transaction.atomic():
        Connection.objects.filter(name__startswith=mark).delete()
        RubricVersion.objects.filter(owner__username__startswith=mark).delete()
        User.objects.filter(username__startswith=mark).delete()


def discard_abandoned() -> None:
    """An import whose process was killed leaves its hidden rows."""
    dead = User.objects.filter(
        is_active=False,
        username__startswith=PREFIX,
        last_login__lt=timezone.now() - ABANDONED_AFTER,
    )
    for mark in dead.values_list("username", flat=True):
        if control.latest("discard_import", mark) is None:
            control.start("discard_import", mark)
