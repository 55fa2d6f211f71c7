"""Attention checks: an item whose text says which answer to give."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from criteria.questions import Checklist, Choice, Scale
from criteria.rubric import Rubric

WORDINGS = (
    "To show that you are reading, {instruction}.",
    "This one is here to see that you are reading: please {instruction}.",
    "There is nothing to judge in this text. Just {instruction}.",
    "Thank you for reading carefully. For this one, {instruction}.",
    "Whatever you would say otherwise, please {instruction}.",
)


@dataclass(frozen=True)
class Check:
    """Texts for the fields that are not shared, and the one answer that they ask for."""

    fields: dict[str, str]
    answers: dict[str, Any]


def instructed_check(rubric: Rubric, rng: random.Random) -> Check | None:
    """A check on a question that is always asked; None if no such question has set answers."""
    always = [question for question in rubric.questions if question.when is None]
    single = [question for question in always if isinstance(question, Choice | Scale)]
    checklists = [question for question in always if isinstance(question, Checklist)]
    if not single and not checklists:
        return None
    question: Choice | Scale | Checklist = rng.choice(single) if single else rng.choice(checklists)
    answer, instruction = _instruct(question, rng)
    rest = " Answer the other questions as you like." if len(rubric.questions) > 1 else ""
    texts = {
        field.name: ""
        if field.optional
        else rng.choice(WORDINGS).format(instruction=instruction) + rest
        for field in rubric.item_fields
    }
    return Check(texts, {question.name: answer})


def passes(expected_answers: Mapping[str, Any], answers: Mapping[str, Any]) -> bool:
    """Whether cleaned `answers` give every expected answer. Other questions don't count."""
    return all(name in answers and answers[name] == want for name, want in expected_answers.items())


def _instruct(question: Choice | Scale | Checklist, rng: random.Random) -> tuple[Any, str]:
    if isinstance(question, Choice):
        option = rng.choice(question.options)
        return option.name, f"answer “{option.label}” to “{question.prompt}”"
    if isinstance(question, Scale):
        point = rng.randint(question.min, question.max)
        return point, f"answer {point} to “{question.prompt}”"
    row = rng.choice(question.rows)
    return [row.name], f"tick “{row.label}” and nothing else under “{question.prompt}”"
