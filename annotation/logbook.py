"""The log of who exported, excluded, sealed or deleted what."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Q, QuerySet

from accounts.models import User
from annotation.models import Logbook, LogEntry, Study
from annotation.roles import Right

Action, Via = LogEntry.Action, LogEntry.Via


class Actor(NamedTuple):
    user: User | None
    via: str


OPERATOR = Actor(None, Via.COMMAND)


def record(study: Study, by: Actor, action: str, what: str) -> LogEntry:
    """`what` follows the action's verb. It outlives the study, so it never holds an item's text,
    a Prolific id or anything that a participant wrote."""
    book, _ = Logbook.objects.get_or_create(study=study, defaults={"name": study.name})
    if book.name != study.name:
        Logbook.objects.filter(pk=book.pk).update(name=study.name)
    who = by.user.username if by.user else ""
    return book.entries.create(who=who, via=by.via, action=action, what=what)


def record_export(
    study: Study, by: Actor, name: str, format: str, options: Mapping[str, object]
) -> LogEntry:
    """`options` are those of `export_table`."""
    chosen = [
        {"everything": "all"}.get(key, key) + ("" if value is True else f" {value}")
        for key, value in options.items()
        if value
    ]
    details = f" ({', '.join(chosen)})" if chosen else ""
    return record(study, by, Action.EXPORT, f"{name} as {format}{details}")


def visible_to(user: User) -> QuerySet[LogEntry]:
    """The entries of the studies that they own or owned at deletion. An operator sees all."""
    entries = LogEntry.objects.select_related("logbook__study")
    if user.is_superuser:
        return entries
    books = Logbook.objects.filter(Q(study__in=Study.objects.of(user, Right.OWN)) | Q(keepers=user))
    return entries.filter(logbook__in=books)
