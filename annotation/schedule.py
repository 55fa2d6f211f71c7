"""What is mixed in among a participant's tasks: practice, attention checks and repeats."""

import random
from typing import Any, TypedDict

from annotation.models import Assignment, Study
from criteria import Rubric, instructed_check

# With no limit on a participant's tasks, checks and repeats fall among this many.
HORIZON = 40


class Probe(TypedDict):
    """An item that is not the study's, with the answers that are expected of it."""

    index: int  # where it stands among the page's items
    fields: dict[str, str]
    expected: dict[str, Any]
    explanation: str
    given: dict[str, Any] | None


def draw_plan(study: Study, rubric: Rubric) -> list[tuple[int, str]]:
    """Pairs of (tasks done when it is due, kind), in the order in which they come."""
    horizon = min(study.tasks_per_participant or HORIZON, study.n_tasks)
    practice = [0] * min(study.practice, len(rubric.examples))
    checks = _spread(range(min(1, horizon - 1), horizon), study.attention_checks)
    repeats = _spread(range(max(1, horizon // 3), horizon + 1), min(study.repeats, horizon))
    # The nth repeat needs n finished tasks to choose from.
    repeats = [max(due, n) for n, due in enumerate(sorted(repeats), 1)]
    plan = [(due, Assignment.Kind.PRACTICE.value) for due in practice]
    plan += [(due, Assignment.Kind.CHECK.value) for due in checks]
    plan += [(due, Assignment.Kind.REPEAT.value) for due in repeats]
    return sorted(plan, key=lambda entry: entry[0])


def own_page(kind: str, rubric: Rubric) -> bool:
    """Where pages hold several items, a check joins a real page, or it would stand out."""
    return kind != Assignment.Kind.CHECK or not rubric.shared_fields


def check_probe(rubric: Rubric, beside: int) -> Probe:
    """An instructed item, at a random place among that many real ones."""
    check = instructed_check(rubric, random.Random())
    assert check is not None  # a study with checks does not open on such a rubric
    return Probe(
        index=random.randint(0, beside),
        fields=dict(check.fields),
        expected=dict(check.answers),
        explanation="",
        given=None,
    )


def practice_probe(rubric: Rubric, number: int) -> Probe:
    example = rubric.examples[number]
    return Probe(
        index=0,
        fields=dict(example.fields),
        expected=dict(example.answers),
        explanation=example.explanation,
        given=None,
    )


def _spread(places: range, count: int) -> list[int]:
    """Random places, all different where there are enough."""
    if count <= len(places):
        return random.sample(places, count)
    return [places[n % len(places)] for n in range(count)]
