"""Answers that a bot can give under any rubric."""

import random
from collections.abc import Mapping
from typing import Any

from annotation.models import Assignment, Item
from annotation.schedule import Probe, is_passed
from criteria import Checklist, Choice, Rubric, Scale, Spans, clean_answers

Raw = dict[str, Any]

TICK = 0.15  # the chance of each checklist row
TRIES = 2000


def at_random(rubric: Rubric, fields: Mapping[str, str], rng: random.Random) -> Raw:
    answers: Raw = {}
    for question in rubric.questions:
        if isinstance(question, Choice):
            answers[question.name] = rng.choice(question.options).name
        elif isinstance(question, Scale):
            answers[question.name] = rng.randint(question.min, question.max)
        elif isinstance(question, Checklist):
            rows = [row.name for row in question.rows]
            ticked = [name for name in rows if rng.random() < TICK]
            answers[question.name] = ticked or ([rng.choice(rows)] if question.required else [])
        elif isinstance(question, Spans):
            words = fields.get(question.field, "").split()
            marks = words and (question.required or rng.random() < 0.5)
            answers[question.name] = [rng.choice(words)] if marks else []
        else:
            answers[question.name] = "Simulated"[: question.max_length] if question.required else ""
    return answers


def made_up(rubric: Rubric, item: Item) -> Raw:
    """What careful bots take for an item's true answers. It has nothing to do with its text."""
    return at_random(rubric, item.fields, random.Random(item.key))


def for_probe(rubric: Rubric, probe: Probe, fields: Mapping[str, str], rng: random.Random) -> Raw:
    """Answers that pass. A known answer names outcomes, so they are found by trying."""
    if probe["purpose"] != Assignment.Kind.KNOWN:
        return at_random(rubric, fields, rng) | probe["expected"]
    for _ in range(TRIES):
        raw = at_random(rubric, fields, rng)
        if is_passed(probe, rubric, clean_answers(rubric, raw, fields)):
            break
    return raw


def as_inputs(rubric: Rubric, index: int, raw: Raw) -> dict[str, Any]:
    """What a browser would send for one entry of the page."""
    inputs = {}
    for question in rubric.questions:
        name, answer = f"{index}-{question.name}", raw.get(question.name)
        if isinstance(question, Spans):
            words = (mark["text"] if isinstance(mark, dict) else mark for mark in answer or ())
            inputs[f"{name}-words"] = "\n".join(words)
        elif answer is not None:
            inputs[name] = answer
    return inputs
