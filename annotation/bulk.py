"""Writing many labels of a rater who gives values and no answers: a column, or a vote."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.utils import timezone

from annotation import sql
from annotation.models import Label, Rater


def insert_labels(rater: Rater, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has the named columns, with JSON as text."""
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
