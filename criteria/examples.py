"""Adding a worked example to a rubric's file."""

from collections.abc import Mapping
from typing import Any

from criteria.editing import edited
from criteria.files import parse_rubric
from criteria.problems import Keys
from criteria.questions import Spans
from criteria.rubric import Example, Rubric
from criteria.spans import clean_spans


def with_example(
    source: str, fields: Mapping[str, str], answers: Mapping[str, Any], explanation: str = ""
) -> str:
    """It replaces an example of the same texts, whose explanation stays unless one is given.

    `answers` are in their stored form. The result is not checked.
    """
    rubric = parse_rubric(source)
    old = example_of(rubric, fields)
    explanation = explanation or (old.explanation if old else "")
    if old and (old.answers, old.explanation) == (answers, explanation):
        return source
    given = {name: answers[name] for name in {**rubric.plan, **answers} if name in answers}
    for question in rubric.questions:
        if isinstance(question, Spans) and (spans := given.get(question.name)):
            given[question.name] = _marks(spans, fields.get(question.field, ""))
    example: dict[str, Any] = {
        "fields": {field.name: text for field in rubric.fields if (text := fields.get(field.name))},
        "answers": {name: answer for name, answer in given.items() if answer is not None},
    }
    if explanation:
        example["explanation"] = explanation
    if not rubric.examples:
        return edited(source, {("examples",): [example]})
    place: Keys = ("examples", rubric.examples.index(old) if old else len(rubric.examples))
    return edited(source, {place: example})


def example_of(rubric: Rubric, fields: Mapping[str, str]) -> Example | None:
    texts = {field.name: fields.get(field.name, "") for field in rubric.fields}
    return next((example for example in rubric.examples if example.fields == texts), None)


def _marks(spans: list[dict[str, Any]], text: str) -> list[Any]:
    """The words themselves, if they would be found again at the same places."""
    words = [span["text"] for span in spans]
    if text and clean_spans(words, text) == spans:
        return words
    return [[span["start"], span["end"]] for span in spans]
