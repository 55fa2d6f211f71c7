"""Whether a study's arms, items and settings fit together."""

import json
import random
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from itertools import combinations

from annotation.ballots import as_text
from annotation.models import Arm, LabelSet, Study
from annotation.quality import check_quality, check_rules_can_apply
from annotation.studyfile import MAX_ARMS
from criteria import Outcome, Rubric, Value, instructed_check
from tabular.errors import InputError


def fields_of(rubrics: Sequence[Rubric]) -> dict[str, bool]:
    """The fields of all arms, and whether any arm requires each."""
    fields = [field for rubric in rubrics for field in rubric.fields]
    return {f.name: any(g.name == f.name and not g.optional for g in fields) for f in fields}


def outcomes_of(rubrics: Sequence[Rubric]) -> dict[str, Outcome]:
    """Main outcomes come first. Where arms share a name, the first arm's describes it."""
    names = [rubric.main_outcome for rubric in rubrics if rubric.main_outcome]
    found = {name: o for rubric in reversed(rubrics) for name, o in rubric.outcomes.items()}
    return {name: found[name] for name in [*names, *found]}


def check_ready(study: Study) -> None:
    """Raise an InputError with the first thing that keeps the study from opening."""
    arms = list(study.arms.select_related("rubric"))
    check_arms([(arm.name, arm.rubric.parsed) for arm in arms])
    _check_imported_labels(study, [arm.rubric.parsed for arm in arms])
    check_quality(study)
    check_rules_can_apply(study)
    for arm in arms:
        check_items_fit(arm)
        if study.attention_checks and not instructed_check(arm.rubric.parsed, random.Random()):
            raise InputError(
                f"An attention check needs a choice, scale or checklist that is always asked, "
                f"and {arm.rubric} has none. Set the attention checks to 0."
            )


def _check_imported_labels(study: Study, rubrics: Sequence[Rubric]) -> None:
    """Those that follow no arm's rubric were checked against rubrics that may have changed."""
    outcomes = outcomes_of(rubrics)
    imported = study.label_sets().filter(kind=LabelSet.Kind.IMPORT, arm=None).exclude(outcome="")
    for labels in imported:
        if (outcome := outcomes.get(labels.outcome)) is None:
            raise InputError(
                f"The imported labels “{labels}” give the outcome “{labels.outcome}”, "
                "so an arm's rubric must have it."
            )
        for value in _values_in(labels, labels.created_at):
            fits = value in outcome.categories if outcome.categories else not isinstance(value, str)
            if not fits:
                raise InputError(
                    f"The imported labels “{labels}” have the value “{value}”, so the outcome "
                    f"“{labels.outcome}” must have it. Keep it in the rubric, or import them again."
                )


@lru_cache(maxsize=256)
def _values_in(labels: LabelSet, created_at: datetime) -> list[Value]:
    """An imported set never changes. Its time tells it from an earlier one with the same key."""
    distinct = labels.labels.values_list(as_text("values"), flat=True).distinct()
    values = (json.loads(text).get(labels.outcome) for text in distinct)
    return [value for value in values if value is not None]


def obstacle(study: Study) -> str:
    """What keeps the study from opening. Empty if nothing does."""
    try:
        check_ready(study)
    except InputError as error:
        return str(error)
    return ""


def check_items_fit(arm: Arm) -> None:
    dataset = arm.study.dataset
    if dataset is None:
        raise InputError("The study has no items yet. Import them first.")
    for field in arm.rubric.parsed.fields:
        if field.name not in dataset.fields and not field.optional:
            cause = "which the imported items lack"
        elif field.name in dataset.fields and field.shared > (field.name in dataset.shared_fields):
            cause = "once a page, but the items were not grouped by it"
        else:
            continue
        raise InputError(f"{arm.rubric} shows “{field.name}”, {cause}. Import them again.")


def check_arms(arms: Sequence[tuple[str, Rubric]]) -> None:
    """Outcomes of one name share a column in exports, so they must be the same kind of value."""
    if len(arms) > MAX_ARMS:
        raise InputError(f"A study can have at most {MAX_ARMS} arms.")
    for (first, one), (second, other) in combinations(arms, 2):
        if first.casefold() == second.casefold():
            raise InputError(f"Two arms can't both be named “{second}”.")
        for name in one.outcomes.keys() & other.outcomes.keys():
            a, b = one.outcomes[name].categories, other.outcomes[name].categories
            if a and b and not set(a) & set(b):
                raise InputError(
                    f"“{first}” and “{second}” both have an outcome “{name}”, with no value in "
                    "common. Give their options the same values, or rename one of them."
                )
