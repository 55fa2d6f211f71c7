"""Writing many rows, while annotators go on working."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from annotation import sql
from annotation.models import Assignment, Label, Rater


@contextmanager
def turn() -> Iterator[None]:
    """The transaction for one short batch of long work.

    SQLite has one writer, and no queue: whoever waits sleeps, for up to as long as they have
    waited so far, and tries again. So while anyone has a page open, the lock is left free for as
    long as it was held. Otherwise the next batch would have it again before they woke.
    """
    with transaction.atomic():
        began = time.monotonic()
        yield
    held = time.monotonic() - began
    at_work = Assignment.objects.filter(expires_at__gt=timezone.now())
    if connection.vendor == "sqlite" and not connection.in_atomic_block and at_work.exists():
        time.sleep(held)


def insert_labels(rater: Rater, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """For a rater who gives values and no answers. Rows have the named columns, JSON as text."""
    same = {
        "label_set_id": rater.label_set_id,
        "rater_id": rater.pk,
        "status": Label.Status.COUNTED.value,
        "answers": "{}",
        "sequence": 0,
        "revision": 1,
        "created_at": connection.ops.adapt_datetimefield_value(timezone.now()),
    }
    sql.insert_many(Label, [*names, *same], ((*row, *same.values()) for row in rows))
