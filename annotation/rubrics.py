"""Keeping a researcher's rubrics, version by version."""

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from accounts.models import User
from annotation.models import LabelSet, RubricVersion, Study
from criteria import parse_rubric


@transaction.atomic
def register(owner: User, source: str) -> RubricVersion:
    """The owner's version with this text: a new one, unless they have it already."""
    name = parse_rubric(source).name
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)  # orders the version numbers
    versions = RubricVersion.objects.filter(owner=owner, name=name)
    if known := versions.filter(source=source).order_by("number").last():
        return known
    number = versions.aggregate(last=Max("number", default=0))["last"] + 1
    return RubricVersion.objects.create(owner=owner, name=name, number=number, source=source)


@transaction.atomic
def revise(version: RubricVersion, source: str, editor: User) -> RubricVersion:
    """Save an edit: in place while nobody has labelled with it, otherwise as a new version."""
    # Opening a study locks its rubrics too, so an edit can't slip in as labelling begins.
    version = RubricVersion.objects.select_for_update(no_key=True).get(pk=version.pk)
    if version.owner != editor or parse_rubric(source).name != version.name or is_frozen(version):
        return register(editor, source)
    version.source, version.saved_at = source, timezone.now()
    version.save(update_fields=["source", "saved_at"])
    return version


def is_frozen(version: RubricVersion) -> bool:
    """Whether labelling with it has begun: a study has opened, or a model has been set to work."""
    opened = ~Q(study__state=Study.State.DRAFT)
    return version.arms.filter(opened | Q(label_sets__kind=LabelSet.Kind.MODEL)).exists()
