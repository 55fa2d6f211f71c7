"""All that a study's report holds. docs/agreement.md describes its keys.

Whatever has an order is a list, since PostgreSQL does not keep the order of JSON keys.
"""

from collections.abc import Sequence
from typing import Any

from annotation.models import Study
from criteria import Outcome
from reports.against_people import against_people
from reports.measuring import measure, prevalence
from reports.sources import Source, models_and_imports, people_of
from tabular.errors import InputError

OTHER_VALUES = "Their rubrics give this outcome different values, so the labels can't be compared."


def compute_figures(study: Study) -> dict[str, Any]:
    arms = [people_of(study, arm) for arm in study.arms.select_related("rubric", "label_set")]
    names = dict.fromkeys(name for arm in arms for name in arm.outcomes)
    outcomes = {name: _outcome(name, [a for a in arms if name in a.outcomes]) for name in names}
    others = []
    for other in models_and_imports(study):
        others.append(described := other.describe())
        about = {key: described[key] for key in ("name", "kind", "n_simulated")}
        for arm in arms:
            for name in other.outcomes.keys() & arm.outcomes.keys():
                comparison = about | {"arm": arm.name} | _compare(other, arm, name)
                outcomes[name]["comparisons"].append(comparison)
    return {
        "arms": [arm.describe() for arm in arms],
        "others": others,
        "outcomes": list(outcomes.values()),
        "main_outcome": max(names, key=lambda name: _standing(name, arms), default=None),
    }


def _standing(name: str, arms: Sequence[Source]) -> tuple[int, int]:
    """How many arms have an outcome, and for how many it is the main one."""
    rubrics = [source.arm.rubric.parsed for source in arms if source.arm]
    return sum(name in r.outcomes for r in rubrics), sum(name == r.main_outcome for r in rubrics)


def _outcome(name: str, arms: Sequence[Source]) -> dict[str, Any]:
    first = arms[0].outcomes[name]
    return {
        "name": name,
        "label": first.label,
        "alike": all(
            _same_values(first, arm.outcomes[name]) and first.level == arm.outcomes[name].level
            for arm in arms
        ),
        "arms": [_within(arm, arm.outcomes[name]) for arm in arms],
        "comparisons": [],
    }


def _within(arm: Source, outcome: Outcome) -> dict[str, Any]:
    ratings = arm.labels.column(outcome.name).ratings(outcome)
    return measure(ratings, outcome) | {
        "arm": arm.name,
        "n_unanswered": len(arm.labels) - ratings.n_labels,
        "prevalence": prevalence(ratings, outcome),
    }


def _compare(other: Source, arm: Source, name: str) -> dict[str, Any]:
    outcome = arm.outcomes[name]
    if not _same_values(other.outcomes[name], outcome):
        return {"reason": OTHER_VALUES}
    try:
        return against_people(other.labels.column(name), arm.labels.column(name), outcome)
    except InputError as error:  # a column was imported under a rubric that has changed since
        return {"reason": str(error)}


def _same_values(first: Outcome, second: Outcome) -> bool:
    return set(first.categories or ()) == set(second.categories or ())
