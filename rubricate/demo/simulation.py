"""Simulated annotators: the demo's model-written answers, with noise that is the same in each arm."""

import random
from datetime import timedelta
from typing import Any

from annotation import assigning, joining, sql, submitting
from annotation.models import Item, Participant, Study
from annotation.seats import seated
from criteria import Checklist, Choice, Rubric, clean_answers, parse_rubric, rubric_source, score

SLIP = 0.15  # the chance of answering a question at random


def simulate_annotator(study: Study, rng: random.Random, *, careless: bool = False) -> Participant:
    key = joining.join(study, joining.new_key(), simulated=True).key
    with seated(study.token, key) as participant:
        assert participant is not None
        participant.briefed = True
        sql.update(participant, "briefed")
        rubric = participant.arm.rubric.parsed
        while assignment := assigning.current_assignment(participant):
            entries = submitting.entries_of(participant, assignment)
            answers = []
            for entry in entries:
                if entry.item_id is None:
                    meant = assignment.probe["expected"] if assignment.probe else {}
                    raw = _at_random(rubric, rng, unlike=meant) | ({} if careless else meant)
                else:
                    meant = written_answers(Item.objects.get(pk=entry.item_id))
                    raw = with_noise(rubric, meant, rng, 1 if careless else SLIP)
                answers.append(clean_answers(rubric, raw, entry.fields))
            seconds = len(entries) * rng.lognormvariate(0.3 if careless else 2.3, 0.4)
            assignment.shown_at -= timedelta(seconds=seconds)
            submitting.submit(participant, assignment, entries, answers)
    return participant


def written_answers(item: Item) -> dict[str, Any]:
    """From the item's hidden columns, for whichever of the demo's rubrics asks."""
    answers = {name.removeprefix("model_written_"): cell for name, cell in item.hidden.items()}
    if "aggression" in answers:
        answers["aggression"] = answers["aggression"].split()
        criteria = parse_rubric(rubric_source("toxicity-criteria"))
        answers["toxic"] = score(criteria, answers)["toxic"]
    return answers


def with_noise(
    rubric: Rubric, meant: dict[str, Any], rng: random.Random, slip: float
) -> dict[str, Any]:
    guesses = _at_random(rubric, rng, unlike={})
    return {name: guess if rng.random() < slip else meant[name] for name, guess in guesses.items()}


def _at_random(rubric: Rubric, rng: random.Random, unlike: dict[str, Any]) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    for question in rubric.questions:
        if isinstance(question, Choice):
            names = [o.name for o in question.options if o.name != unlike.get(question.name)]
            answers[question.name] = rng.choice(names)
        elif isinstance(question, Checklist):
            answers[question.name] = [row.name for row in question.rows if rng.random() < 0.15]
    return answers
