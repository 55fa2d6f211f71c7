"""What is mixed in among a participant's tasks: practice, checks, known answers and repeats."""

import random
from collections.abc import Sequence
from typing import Any, TypedDict

from annotation.models import Assignment, Participant, Study
from annotation.studyfile import KnownAnswer
from criteria import Rubric, instructed_check, passes, score

# With no limit on a participant's tasks, checks and repeats fall among this many.
HORIZON = 40

HIDDEN = (Assignment.Kind.CHECK, Assignment.Kind.KNOWN)


class Probe(TypedDict):
    """An item that is not the study's, with the answers that are expected of it."""

    purpose: str  # an Assignment.Kind
    index: int  # where it stands among the page's items
    fields: dict[str, str]
    expected: dict[str, Any]  # answers or, for a known answer, outcomes
    explanation: str
    given: dict[str, Any] | None


def draw_plan(study: Study, rubric: Rubric) -> list[tuple[int, str]]:
    """Pairs of (tasks done when it is due, kind), in the order in which they come."""
    horizon = min(study.tasks_per_participant or HORIZON, study.n_tasks)
    practice = [0] * min(study.practice, len(rubric.examples))
    n_checks = study.attention_checks
    hidden = _spread(range(min(1, horizon - 1), horizon), n_checks + known_count(study))
    repeats = _spread(range(max(1, horizon // 3), horizon + 1), min(study.repeats, horizon))
    # The nth repeat needs n finished tasks to choose from.
    repeats = [max(due, n) for n, due in enumerate(sorted(repeats), 1)]
    plan = [(due, Assignment.Kind.PRACTICE.value) for due in practice]
    plan += [(due, Assignment.Kind.CHECK.value) for due in hidden[:n_checks]]
    plan += [(due, Assignment.Kind.KNOWN.value) for due in hidden[n_checks:]]
    plan += [(due, Assignment.Kind.REPEAT.value) for due in repeats]
    return sorted(plan, key=lambda entry: entry[0])


def known_count(study: Study) -> int:
    quality = study.quality_plan
    return quality.known_per_participant or len(quality.known_answers)


def own_page(kind: str, rubric: Rubric) -> bool:
    """Where pages hold several items, a check joins a real page, or it would stand out."""
    return kind not in HIDDEN or not rubric.shared_fields


def hidden_probe(participant: Participant, kind: str, beside: int) -> Probe:
    rubric = participant.arm.rubric.parsed
    if kind == Assignment.Kind.CHECK:
        return check_probe(rubric, beside)
    # A page that lapsed gave its probe back to the plan, so only the finished ones count.
    seen = Assignment.objects.filter(
        participant=participant.pk, probe__purpose=kind, revision__gt=0
    )
    used = list(seen.values_list("probe__fields", flat=True))
    listed = participant.arm.study.quality_plan.known_answers
    return known_probe(
        rubric, [each for each in listed if each.fields not in used] or listed, beside
    )


def known_probe(rubric: Rubric, choices: Sequence[KnownAnswer], beside: int) -> Probe:
    known = random.choice(choices)
    return Probe(
        purpose=Assignment.Kind.KNOWN.value,
        index=random.randint(0, beside),
        fields=known.fields,
        expected={name: rubric.outcomes[name].parse(cell) for name, cell in known.expect.items()},
        explanation="",
        given=None,
    )


def is_passed(probe: Probe, rubric: Rubric, answers: dict[str, Any]) -> bool:
    by_outcome = probe["purpose"] == Assignment.Kind.KNOWN
    return passes(probe["expected"], score(rubric, answers) if by_outcome else answers)


def check_probe(rubric: Rubric, beside: int) -> Probe:
    """An instructed item, at a random place among that many real ones."""
    check = instructed_check(rubric, random.Random())
    assert check is not None  # a study with checks does not open on such a rubric
    return Probe(
        purpose=Assignment.Kind.CHECK.value,
        index=random.randint(0, beside),
        fields=dict(check.fields),
        expected=dict(check.answers),
        explanation="",
        given=None,
    )


def practice_probe(rubric: Rubric, number: int) -> Probe:
    example = rubric.examples[number]
    return Probe(
        purpose=Assignment.Kind.PRACTICE.value,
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
