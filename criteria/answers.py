"""The one validator and scorer of answers, for people, LLMs and files alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from criteria.plan import Stage
from criteria.problems import one_line, quoted
from criteria.questions import Choice, Spans, Text, Texts
from criteria.values import Value
from tabular.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from criteria.rubric import Rubric


class AnswerError(InputError):
    """Answers can't be accepted. `errors` has a message for each question at fault."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(errors)
        self.errors = errors

    def __str__(self) -> str:
        return one_line(" ".join(f"{name[:64]}: {text}" for name, text in self.errors.items()))


@dataclass(frozen=True)
class Draft:
    """Answers in progress: which questions apply, and the outcomes that are settled so far."""

    asked: set[str]
    values: dict[str, Value]


def clean_answers(rubric: "Rubric", raw: Mapping[str, Any], fields: Texts) -> dict[str, Any]:
    """The stored form of `raw`, less the questions that were not asked. `fields` are the item's."""
    answers, _, errors = read_answers(rubric, raw, fields)
    if errors:
        raise AnswerError(errors)
    return answers


def score(rubric: "Rubric", answers: Mapping[str, Any]) -> dict[str, Value]:
    """Every outcome's value for cleaned answers; none where an input is missing."""
    values: dict[str, Any] = {}
    for name, stage in rubric.plan.items():
        _record(stage, answers.get(name), values)
    return _outcomes(rubric, values)


def rescore(rubric: "Rubric", answers: Mapping[str, Any]) -> dict[str, Value]:
    """Like `score`, for answers given under other points or thresholds: an answer counts only if
    this rubric would have asked for it."""
    values: dict[str, Any] = {}
    for name, stage in rubric.plan.items():
        if stage.rule is None or stage.rule.holds(values):
            _record(stage, answers.get(name), values)
    return _outcomes(rubric, values)


def draft(rubric: "Rubric", raw: Mapping[str, Any]) -> Draft:
    """Like `score`, for a form half filled in: what is missing or wrong counts as unanswered."""
    answers, values, errors = read_answers(rubric, raw, None)
    return Draft((answers.keys() | errors.keys()) & rubric.plan.keys(), values)


def read_answers(
    rubric: "Rubric", raw: Mapping[str, Any], fields: Texts
) -> tuple[dict[str, Any], dict[str, Value], dict[str, str]]:
    """The valid answers, their outcomes, and what is wrong with the rest."""
    answers: dict[str, Any] = {}
    values: dict[str, Any] = {}
    errors = {
        str(key): f"There is no question {quoted(key)}. {did_you_mean(str(key), rubric.plan)}"
        for key in raw
        if key not in rubric.plan
    }
    for name, stage in rubric.plan.items():
        if stage.rule is None or stage.rule.holds(values):
            try:
                answers[name] = stage.question.clean(raw.get(name), fields)
            except InputError as error:
                errors[name] = str(error)
            else:
                _record(stage, answers[name], values)
    return answers, _outcomes(rubric, values), errors


def _record(stage: Stage, answer: Any, values: dict[str, Any]) -> None:
    question = stage.question
    if answer is None or type(question) in (Spans, Text):
        return
    values[question.name] = question.values[answer] if type(question) is Choice else answer
    for formula in stage.formulas:
        if formula.inputs <= values.keys():
            values[formula.name] = formula.compute(values)


def _outcomes(rubric: "Rubric", values: dict[str, Any]) -> dict[str, Value]:
    return {name: values[name] for name in rubric.outcomes if name in values}
