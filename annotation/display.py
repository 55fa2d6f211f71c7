"""Stored answers, in the words that people saw."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from criteria import Checklist, Choice, Example, Question, Rubric, Scale, Spans


class Shown(NamedTuple):
    question: Question
    text: str


def describe(question: Question, answer: Any) -> str:
    if answer is None or answer == []:
        return "None"
    if isinstance(question, Choice):
        return next(option.label for option in question.options if option.name == answer)
    if isinstance(question, Checklist):
        return ", ".join(row.label for row in question.rows if row.name in answer)
    if isinstance(question, Spans):
        return ", ".join(f"“{span['text']}”" for span in answer)
    if isinstance(question, Scale) and answer in question.labels:
        return f"{answer} ({question.labels[answer]})"
    return str(answer)


def describe_all(rubric: Rubric, answers: Mapping[str, Any]) -> list[Shown]:
    """The questions that were asked, in the rubric's order."""
    return [Shown(q, describe(q, answers[q.name])) for q in rubric.questions if q.name in answers]


def texts_of(rubric: Rubric, fields: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(field.label, fields[field.name]) for field in rubric.fields if fields.get(field.name)]


def guidelines(rubric: Rubric, held_back: int = 0) -> dict[str, Any]:
    """The context of annotation/guidelines_body.html, less the examples kept for practice."""
    return {
        "rubric": rubric,
        "rules": [(d.label, rubric.rule_text(d)) for d in rubric.derived if d.show],
        "examples": [_example(rubric, example) for example in rubric.examples[held_back:]],
    }


def feedback(rubric: Rubric, example: Example, given: Mapping[str, Any]) -> dict[str, Any]:
    """The context of annotation/feedback.html. Marks and free text have no single right form."""
    rows = [
        {
            "question": question,
            "given": describe(question, given.get(question.name)),
            "expected": expected,
            "same": given.get(question.name) == example.answers[question.name],
            "judged": isinstance(question, Choice | Scale | Checklist),
        }
        for question, expected in describe_all(rubric, example.answers)
    ]
    return {
        "texts": texts_of(rubric, example.fields),
        "rows": rows,
        "agrees": all(row["same"] for row in rows if row["judged"]),
        "explanation": example.explanation,
    }


def _example(rubric: Rubric, example: Example) -> dict[str, Any]:
    return {
        "texts": texts_of(rubric, example.fields),
        "answers": describe_all(rubric, example.answers),
        "explanation": example.explanation,
    }
