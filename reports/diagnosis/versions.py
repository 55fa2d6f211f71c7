"""Carrying what a report showed into a rubric's next version. No arm's version ever changes
once labelling with it has begun."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db import transaction

from accounts.models import User
from annotation import rubrics
from annotation.models import Arm, Item, LabelSet, RubricVersion, Study
from criteria import Rubric, RubricError, Value, parse_rubric
from criteria.dials import dials_of, variant, variant_source
from criteria.examples import with_example
from reports.diagnosis.majority import majority_answers
from tabular.errors import InputError

MAJORITY = "majority"


def version_of(label_set: LabelSet) -> RubricVersion:
    """The one whose questions its raters answered."""
    arms = Arm.objects.select_related("rubric")
    arm = arms.filter(label_set=label_set).first() or arms.filter(pk=label_set.arm_id or 0).first()
    if arm is None or label_set.outcome or label_set.kind == LabelSet.Kind.GOLD:
        raise InputError(f"The labels of “{label_set}” are no answers to a rubric's questions.")
    return arm.rubric


def newest(version: RubricVersion, editor: User) -> RubricVersion:
    """The editor's last version of the same name that was made after it, or else itself."""
    later = RubricVersion.objects.filter(owner=editor, name=version.name, pk__gt=version.pk)
    return later.order_by("number").last() or version


@transaction.atomic
def add_example(
    study: Study, label_set: LabelSet, item: Item, whose: str, explanation: str, editor: User
) -> RubricVersion:
    """`whose` is a rater's primary key, or MAJORITY. Examples gather in one new version until
    labelling with that one begins."""
    User.objects.select_for_update(no_key=True).get(pk=editor.pk)  # two clicks take turns
    version = version_of(label_set)
    labels = study.counted_labels(label_set).filter(item=item)
    given = {str(rater): answers for rater, answers in labels.values_list("rater", "answers")}
    if whose == MAJORITY and given:
        given[whose] = majority_answers(version.parsed, list(given.values()), item.fields)
    if whose not in given:
        raise InputError("Choose a rater whose label on this item counts.")
    base = newest(version, editor)
    explanation = rubrics.with_plain_newlines(explanation).replace("\0", "").strip()
    source = with_example(base.source, item.fields, given[whose], explanation)
    _check(source, f"This example does not fit {base}.")
    if base == version and source != base.source:
        return rubrics.register(editor, source)
    return rubrics.revise(base, source, editor)


def save_variant(
    version: RubricVersion, settings: Mapping[str, Value], editor: User
) -> RubricVersion:
    """It keeps the examples and guidelines of the newest version, if that then scores alike."""
    wanted = variant(version.source, settings)
    every = {name: dial.value for name, dial in dials_of(wanted).items()}
    source, later = variant_source(version.source, settings), newest(version, editor).source
    with suppress(InputError):
        other = variant(later, every)
        if _rules(other) == _rules(wanted):
            source = variant_source(later, every)
    _check(source, "These changes don't fit the rubric's examples. Make them in the editor.")
    return rubrics.register(editor, source)


def _rules(rubric: Rubric) -> dict[str, Any]:
    return rubric.model_dump(include={"questions", "derived"})


def _check(source: str, failure: str) -> None:
    try:
        parse_rubric(source)
    except RubricError as error:
        raise InputError(f"Nothing was saved. {failure} {error.problems[0].message}") from None
