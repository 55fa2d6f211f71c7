"""Splitting a rubric into calls, and the JSON schema of each call's answer."""

from dataclasses import dataclass
from typing import Any

from criteria import Checklist, Choice, Outcome, Question, Rubric, Scale, Spans

SCORING = "own scoring"  # no name in a rubric has a space
MAX_QUOTE = 60
Schema = dict[str, Any]


@dataclass(frozen=True)
class Step:
    name: str
    questions: tuple[Question, ...]  # none in the scoring step

    @property
    def dependent(self) -> bool:
        """Whether it needs the answers of the steps before it."""
        return self.name == SCORING or any(question.when for question in self.questions)


def steps_of(rubric: Rubric, own_scoring: bool) -> list[Step]:
    groups: list[tuple[str, list[Question]]] = []
    for question in rubric.questions:
        name = question.step or "answer"
        # A condition may rest on any earlier question, so it can't join a step that has passed.
        open_groups = groups[-1:] if question.when else groups
        if group := next((asked for step, asked in open_groups if step == name), None):
            group.append(question)
        else:
            groups.append((name, [question]))
    steps: list[Step] = []
    for number, (name, questions) in enumerate(groups, 1):
        taken = any(step.name == name for step in steps)
        steps.append(Step(f"{name} {number}" if taken else name, tuple(questions)))
    return [*steps, Step(SCORING, ())] if own_scoring and rubric.derived else steps


def schema_of(rubric: Rubric, step: Step, *, short_quotes: bool) -> Schema:
    """Within OpenAI's strict subset: closed objects, all keys required, null for optional."""
    if step.name == SCORING:
        return _object({value.name: _outcome(value.outcome) for value in rubric.derived})
    return _object(
        {question.name: _question(question, short_quotes) for question in step.questions}
    )


def may_be_null(question: Question) -> bool:
    """A list is empty instead."""
    return not isinstance(question, Checklist | Spans) and (
        question.when is not None or not question.required
    )


def _question(question: Question, short_quotes: bool) -> Schema:
    schema: Schema = {"type": "string"}
    if isinstance(question, Choice):
        schema = {"type": "string", "enum": [option.name for option in question.options]}
    elif isinstance(question, Scale):
        schema = {"type": "integer", "enum": list(range(question.min, question.max + 1))}
    elif isinstance(question, Spans):
        schema = {"type": "array", "items": schema}
    elif isinstance(question, Checklist):
        row = {"type": "string", "enum": [row.name for row in question.rows]}
        quote = schema | {"maxLength": MAX_QUOTE} if short_quotes else schema
        entry = _object({"row": row, "quote": quote})
        schema = {"type": "array", "items": entry, "maxItems": len(question.rows)}
    return {"anyOf": [schema, {"type": "null"}]} if may_be_null(question) else schema


def _outcome(outcome: Outcome) -> Schema:
    if outcome.categories is None:
        return {"type": "number"}
    if outcome.numeric:
        return {"type": "number", "enum": list(outcome.categories)}
    return {"type": "string", "enum": [str(value) for value in outcome.categories]}


def _object(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
