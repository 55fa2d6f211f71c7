"""A whole rubric."""

from functools import cached_property
from typing import Any, Self

import pydantic

from criteria.answers import read_answers
from criteria.derived import Derived
from criteria.outcomes import Outcome
from criteria.parts import Line, Named, Part, Several, Words
from criteria.plan import Stage, make_plan
from criteria.problems import Mistake, at, quoted
from criteria.questions import Choice, Question, Scale, Spans, WrittenQuestion
from tabular.errors import InputError, did_you_mean

FORMAT = 1
EXPORT_COLUMNS = frozenset(
    {"item", "rater", "arm", "status", "task", "source", "simulated", "excluded", "seconds"}
    | {"sequence", "revision", "rubric"}
)


class Field(Named):
    """A text that annotators see. Rows that are equal in all shared fields form one task."""

    shared: bool = False
    optional: bool = False


class Example(Part):
    fields: dict[Words, Words]
    answers: dict[Words, Any]
    explanation: Words = ""


class Rubric(Part):
    format: int = pydantic.Field(FORMAT, ge=1)
    name: Line = pydantic.Field(max_length=100)
    title: Line = ""
    guidelines: Words = ""
    fields: Several[Field] = pydantic.Field(("text",), validate_default=True, max_length=50)
    questions: tuple[WrittenQuestion, ...] = pydantic.Field(min_length=1, max_length=200)
    derived: tuple[Derived, ...] = pydantic.Field((), max_length=200)
    examples: tuple[Example, ...] = pydantic.Field((), max_length=500)
    main_outcome: Words | None = None

    @classmethod
    def expand(cls, data: Any) -> Any:
        # Before anything else, as a newer format's keys would all look like mistakes.
        if isinstance(data, dict) and isinstance(n := data.get("format"), int) and n > FORMAT:
            message = f"This rubric has format {n}, and this Rubricate reads format {FORMAT}."
            raise Mistake(f"{message} Upgrade Rubricate.", "format")
        return data

    def __hash__(self) -> int:
        return hash((self.name, self.guidelines))

    @cached_property
    def plan(self) -> dict[str, Stage]:
        return make_plan(self.questions, self.derived)

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        asked = [question for question in self.questions if isinstance(question, Choice | Scale)]
        return {q.name: q.outcome for q in asked} | {d.name: d.outcome for d in self.derived}

    @cached_property
    def shared_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.shared)

    @cached_property
    def item_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if not field.shared)

    def question(self, name: str) -> Question:
        if name not in self.plan:
            hint = did_you_mean(name, self.plan)
            raise InputError(f"{self.name} has no question {quoted(name)}. {hint}")
        return self.plan[name].question

    def condition_text(self, question: Question) -> str:
        """A sentence that says when to answer `question`; empty if it is always asked."""
        rule = self.plan[question.name].rule
        return f"Answer only if {rule.text}." if rule else ""

    def rule_text(self, derived: Derived) -> str:
        """How `derived` is worked out, in plain sentences."""
        formulas = (formula for stage in self.plan.values() for formula in stage.formulas)
        return next(formula.text for formula in formulas if formula.name == derived.name)

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        self._check_names()
        if all(field.optional for field in self.item_fields):
            raise Mistake("At least one field must be neither shared nor optional.", "fields")
        for i, question in enumerate(self.questions):
            if isinstance(question, Spans):
                with at("questions", i, "field"):
                    _settle(question, field=self._span_field(question))
        _settle(self, plan=self.plan, title=self.title or self.name)
        with at("main_outcome"):
            _settle(self, main_outcome=self._main_outcome())
        for i, example in enumerate(self.examples):
            with at("examples", i):
                _settle(example, fields=self._example_fields(example))
                _settle(example, answers=self._example_answers(example))
        return self

    def _check_names(self) -> None:
        seen = set()
        for key in ("fields", "questions", "derived"):
            for i, part in enumerate(getattr(self, key)):
                name = part.name.casefold()
                with at(key, i, "name"):
                    if name in EXPORT_COLUMNS:
                        raise Mistake(f"Exports have their own column “{name}”. Use another name.")
                    if name in ("all", "any"):
                        raise Mistake(f"“{name}” is a word of conditions. Use another name.")
                    if name in seen:
                        raise Mistake(f"The name “{part.name}” is already in use.")
                seen.add(name)

    def _span_field(self, question: Spans) -> str:
        names = [field.name for field in self.fields]
        if not question.field and len(self.item_fields) > 1:
            raise Mistake(f"Say in which field to mark, such as “field: {names[-1]}”.")
        name = question.field or self.item_fields[0].name
        self._check_field(name)
        return name

    def _check_field(self, name: str) -> None:
        if name not in (names := [field.name for field in self.fields]):
            raise Mistake(f"There is no field {quoted(name)}. {did_you_mean(name, names)}")

    def _main_outcome(self) -> str | None:
        if (name := self.main_outcome) is None:
            order = [*(value.name for value in reversed(self.derived)), *self.outcomes]
            return next((name for name in order if self.outcomes[name].categories), None)
        if name not in self.outcomes:
            hint = did_you_mean(name, self.outcomes)
            raise Mistake(f"{quoted(name)} is no choice, scale or derived value. {hint}")
        return name

    def _example_fields(self, example: Example) -> dict[str, str]:
        for name in example.fields:
            with at("fields", name):
                self._check_field(name)
        for field in self.fields:
            if not field.optional and not example.fields.get(field.name, "").strip():
                raise Mistake(f"The example has no text for “{field.name}”.", "fields")
        return {field.name: example.fields.get(field.name, "") for field in self.fields}

    def _example_answers(self, example: Example) -> dict[str, Any]:
        answers, _, errors = read_answers(self, example.answers, example.fields)
        for name, message in errors.items():
            message = message if name in example.answers else f"“{name}” needs an answer."
            raise Mistake(message, "answers", name)
        for name, answer in example.answers.items():
            if name not in answers and answer not in (None, "", []):
                reason = self.condition_text(self.question(name))
                raise Mistake(f"This is not asked in this example. {reason}", "answers", name)
        return answers


def _settle(part: Part, **values: Any) -> None:
    """Fills in what only the whole rubric can tell, before anyone else sees the frozen part."""
    vars(part).update(values)
