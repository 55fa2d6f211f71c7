"""A study's threads, as estimators read them."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from annotation.models import Study
from reception.studies import message_field

TASKS_A_QUERY = 500


class Prompt(NamedTuple):
    """All that is known before anyone replies: the shared fields, and which is the message."""

    fields: dict[str, str]
    field: str

    @property
    def message(self) -> str:
        return self.fields.get(self.field, "")

    @property
    def context(self) -> str:
        return "\n".join(text for name, text in self.fields.items() if name != self.field and text)


class Example(NamedTuple):
    prompt: Prompt
    replies: list[str]
    post: str
    ponos: float


def reply_field(study: Study) -> str:
    """The last field that is not shared."""
    assert study.dataset is not None
    return study.dataset.own_fields[-1]


def read(study: Study, tasks: Iterable[int]) -> dict[int, tuple[Prompt, list[str]]]:
    """For each task, its message and its replies in the file's order."""
    assert study.dataset is not None
    message, reply, wanted = message_field(study), reply_field(study), sorted(tasks)
    found = {}
    for start in range(0, len(wanted), TASKS_A_QUERY):
        items = study.dataset.items.filter(task__in=wanted[start : start + TASKS_A_QUERY])
        rows = items.order_by("task", "pk").values_list("task", "fields")
        for task, own in groupby(rows, lambda row: row[0]):
            page = [fields for _, fields in own]
            shared = {name: page[0].get(name) or "" for name in study.dataset.shared_fields}
            found[task] = Prompt(shared, message), [f[reply] for f in page if f.get(reply)]
    return found
