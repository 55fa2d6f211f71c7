"""A criterion is a checklist's row, a choice or a scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from criteria import Checklist, Choice, Outcome, Row, Rubric, Scale, Value


@dataclass(frozen=True, eq=False)
class Criterion:
    name: str
    label: str
    question: Choice | Scale | Checklist
    outcome: Outcome
    row: Row | None = None

    def value(self, answers: Mapping[str, Any]) -> Value | None:
        """None if it was not asked, or left blank. A row is 1 if ticked."""
        if (answer := answers.get(self.question.name)) is None:
            return None
        if self.row:
            return int(self.row.name in answer)
        return self.question.values[answer] if isinstance(self.question, Choice) else int(answer)


def criteria_of(rubric: Rubric) -> list[Criterion]:
    found = []
    checklists = [question for question in rubric.questions if isinstance(question, Checklist)]
    for question in rubric.questions:
        if isinstance(question, Choice | Scale):
            found.append(Criterion(question.name, question.label, question, question.outcome))
        elif isinstance(question, Checklist):
            for row in question.rows:
                name = f"{question.name}.{row.name}"
                label = f"{question.label}: {row.label}" if len(checklists) > 1 else row.label
                outcome = Outcome(name, label, "nominal", (0, 1), {0: "Not ticked", 1: "Ticked"})
                found.append(Criterion(name, label, question, outcome, row))
    return found


def criteria_behind(rubric: Rubric, outcome: str) -> list[Criterion]:
    """Those of the questions that an outcome is worked out from."""
    used = {outcome}
    for value in reversed(rubric.derived):
        if value.name in used:
            used.update(value.inputs)
    return [criterion for criterion in criteria_of(rubric) if criterion.question.name in used]


def answers_from(criteria: Sequence[Criterion], values: Sequence[Value]) -> dict[str, Any]:
    """The stored answers that give these values."""
    answers: dict[str, Any] = {}
    for criterion, value in zip(criteria, values, strict=True):
        name = criterion.question.name
        if criterion.row:
            answers[name] = answers.get(name, []) + [criterion.row.name] * int(value)
        else:
            answers[name] = criterion.outcome.option_names.get(value, value)
    return answers
