"""Keeping a researcher's rubrics, version by version."""

import re

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from accounts.guests import check_not_guest
from accounts.models import User
from annotation.models import Arm, LabelSet, RubricVersion, Study
from annotation.roles import Right
from criteria import parse_rubric


@transaction.atomic
def register(owner: User, source: str) -> RubricVersion:
    """The owner's version with this text: a new one, unless they have it already."""
    check_may_use_rubrics(owner, Right.CHANGE)
    source = with_plain_newlines(source)
    name = parse_rubric(source).name
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)  # orders the version numbers
    versions = RubricVersion.objects.filter(owner=owner, name=name)
    if known := versions.filter(source=source).order_by("number").last():
        return known
    number = versions.aggregate(last=Max("number", default=0))["last"] + 1
    return RubricVersion.objects.create(owner=owner, name=name, number=number, source=source)


@transaction.atomic
def revise(version: RubricVersion, source: str, editor: User) -> RubricVersion:
    """Save an edit: in place while nobody has labelled with it, otherwise as a new version.

    If `version` was saved again after it was read, that text stays, and the edit is a new version.
    """
    check_may_use_rubrics(editor, Right.CHANGE)
    source, read_at = with_plain_newlines(source), version.saved_at
    # Opening a study locks its rubrics too, so an edit can't slip in as labelling begins.
    version = RubricVersion.objects.select_for_update(no_key=True).get(pk=version.pk)
    if source == version.source:
        return version
    if version.saved_at != read_at or why_kept(version, parse_rubric(source).name, editor):
        return register(editor, source)
    version.source, version.saved_at = source, timezone.now()
    version.save(update_fields=["source", "saved_at"])
    for study in Study.objects.filter(arms__rubric=version):
        transaction.on_commit(study.touch)  # afterwards, as others lock a study before its rubrics
    return version


def why_kept(version: RubricVersion, name: str, editor: User) -> str:
    """Why an edit that has this name can't replace the version. Empty if it can."""
    if version.owner_id != editor.pk:
        return f"{version} belongs to {version.owner}"
    if name != version.name:
        return f"The name is no longer “{version.name}”"
    others = Study.objects.live().exclude(pk__in=Study.objects.of(editor, Right.CHANGE))
    if others.filter(arms__rubric=version).exists():
        return f"A study that you can’t change uses {version}"
    return f"Labelling with {version} has begun" if is_frozen(version) else ""


def is_frozen(version: RubricVersion) -> bool:
    """Whether labelling with it has begun: a study has opened, or has labels of another origin
    that were checked against it, such as a model's or a file's."""
    others = LabelSet.objects.exclude(kind=LabelSet.Kind.PEOPLE).filter(
        Q(arm=OuterRef("pk")) | Q(arm=None), study=OuterRef("study")
    )
    return version.arms.filter(~Q(study__state=Study.State.DRAFT) | Exists(others)).exists()


def may_use_rubrics(user: User, right: Right) -> bool:
    """A guest reads or changes rubrics only while they have that right on some study."""
    return not user.is_guest or Study.objects.of(user, right).exists()


def check_may_use_rubrics(user: User, right: Right) -> None:
    if not may_use_rubrics(user, right):
        check_not_guest(user, f"{right} rubrics")


def arms_of(user: User) -> QuerySet[Arm]:
    return Arm.objects.filter(study__in=Study.objects.of(user)).select_related("study")


def visible_to(user: User) -> QuerySet[RubricVersion]:
    """Their own versions, and those that their studies use."""
    return RubricVersion.objects.filter(Q(owner=user) | Q(pk__in=arms_of(user).values("rubric")))


def file_name(version: RubricVersion) -> str:
    return f"{slugify(version.name, allow_unicode=True) or 'rubric'}-v{version.number}.yaml"


def with_plain_newlines(source: str) -> str:
    """Browsers send CRLF, whatever they were given. To YAML, all line breaks are the same."""
    return re.sub("\r\n?", "\n", source)
