"""The five kinds of question. Each one's `clean` turns a given answer into its stored form."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from criteria.conditions import Condition
from criteria.outcomes import Outcome, check_level
from criteria.parts import (
    MAX_NUMBER,
    Line,
    Name,
    Named,
    Part,
    Several,
    Words,
    WrittenLevel,
    WrittenNumber,
    WrittenValue,
    label_for,
    lower_case,
    refuse_twins,
)
from criteria.problems import Mistake, quoted
from criteria.spans import check_text, clean_spans
from criteria.values import Number, Value, as_text, read_number, spelling, total
from tabular.errors import InputError, did_you_mean

Texts = Mapping[str, str] | None

MAX_SCALE_POINTS = 101
MAX_TICKS = 1_000


class BaseQuestion(Part):
    name: Name
    prompt: Line = ""
    label: Line = ""
    help: Words = ""
    required: bool = False
    when: Condition | None = None
    step: Name | None = None
    few_shot: bool = True

    @classmethod
    def expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and "name" in data:
            return dict.fromkeys(["prompt", "label"], label_for(data["name"])) | data
        return data


class Option(Named):
    name: Line
    description: Words = ""
    value: WrittenValue = ""

    @classmethod
    def expand(cls, data: Any) -> Any:
        data = super().expand(data)
        if isinstance(data, dict) and isinstance(data.get("name"), str | int | float):
            return {"value": data["name"]} | data
        return data


class Choice(BaseQuestion):
    type: Literal["choice"]
    required: bool = True
    options: tuple[Option, ...] = Field(min_length=2, max_length=500)
    level: WrittenLevel = "nominal"

    @model_validator(mode="after")
    def _check(self) -> Self:
        # Files give an option by name, label or value, so no word may stand for two.
        owners: dict[str, int] = {}
        for i, option in enumerate(self.options):
            for word in (option.name, option.label, option.value):
                if owners.setdefault(spelling(word), i) != i:
                    raise Mistake(
                        f"{quoted(word)} already stands for another option. To give several "
                        "options one value, derive it with a map.",
                        "options",
                        i,
                    )
        check_level(self.level, self.values.values())
        return self

    @cached_property
    def values(self) -> dict[str, Value]:
        return {option.name: option.value for option in self.options}

    @cached_property
    def outcome(self) -> Outcome:
        labels = {option.value: option.label for option in self.options}
        names = {option.value: option.name for option in self.options}
        return Outcome(self.name, self.label, self.level, tuple(labels), labels, names)

    def clean(self, answer: Any, fields: Texts) -> str | None:
        if isinstance(answer, str) and answer in self.values:
            return answer
        if _blank(answer) and not self.required:
            return None
        if _blank(answer) or not isinstance(word := as_text(answer), str):
            raise InputError("Choose one answer.")
        return self.outcome.option_names[self.outcome.parse(word)]


class Row(Named):
    description: Words = ""
    group: Words = ""
    kind: Words = ""
    points: WrittenNumber = 0
    counts_only_with: Several[Words] = ()


class Checklist(BaseQuestion):
    type: Literal["checklist"]
    rows: tuple[Row, ...] = Field(min_length=1, max_length=200)

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse_twins((row.name for row in self.rows), "rows")
        for i, row in enumerate(self.rows):
            known = {word for r in self.rows if r is not row for word in (r.name, r.kind) if word}
            for j, word in enumerate(row.counts_only_with):
                if word not in known:
                    hint = did_you_mean(word, sorted(known))
                    message = f"No other row has the name or kind {quoted(word)}. {hint}"
                    raise Mistake(message, "rows", i, "counts_only_with", j)
        return self

    @cached_property
    def partners(self) -> dict[str, frozenset[str]]:
        """For each row that counts only with others, the names of those others."""
        return {
            row.name: frozenset(
                other.name
                for other in self.rows
                if other is not row and {other.name, other.kind} & set(row.counts_only_with)
            )
            for row in self.rows
            if row.counts_only_with
        }

    @cached_property
    def _points(self) -> dict[str, Number]:
        return {row.name: row.points for row in self.rows}

    def points(self, ticked: Collection[str]) -> Number:
        return total(
            self._points[name]
            for name in ticked
            if name not in self.partners or not self.partners[name].isdisjoint(ticked)
        )

    def clean(self, answer: Any, fields: Texts) -> list[str]:
        if isinstance(answer, str):
            answer = [word for word in re.split("[,;|]", answer) if word.strip()]
        if not isinstance(answer, list | tuple | set | None):
            raise InputError("Give a list of the rows that apply.")
        if answer and len(answer) > MAX_TICKS:
            raise InputError("Name each row that applies once.")
        ticked = {self._row_name(word) for word in answer or ()}
        if self.required and not ticked:
            raise InputError("Tick at least one.")
        return [name for name in self._points if name in ticked]

    def _row_name(self, word: object) -> str:
        if not isinstance(word, str):
            raise InputError("Give a list of the names of the rows that apply.")
        if word in self._points:
            return word
        wanted = spelling(word)
        for key in ("name", "label"):
            found = [row.name for row in self.rows if spelling(getattr(row, key)) == wanted]
            if len(found) == 1:
                return found[0]
        raise InputError(f"There is no row {quoted(word)}. {did_you_mean(word, self._points)}")


class Scale(BaseQuestion):
    type: Literal["scale"]
    required: bool = True
    min: int = Field(1, ge=-MAX_NUMBER)
    max: int = Field(5, le=MAX_NUMBER)
    labels: dict[int, Line] = {}
    level: WrittenLevel = "ordinal"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 < self.max - self.min < MAX_SCALE_POINTS:
            raise Mistake(f"From min to max, a scale has 2 to {MAX_SCALE_POINTS} points.", "max")
        for point in self.labels:
            if not self.min <= point <= self.max:
                raise Mistake(f"The scale runs from {self.min} to {self.max}.", "labels", point)
        check_level(self.level, [self.min])
        return self

    @cached_property
    def outcome(self) -> Outcome:
        points = range(self.min, self.max + 1)
        labels: dict[Value, str] = {point: self.labels.get(point, str(point)) for point in points}
        return Outcome(self.name, self.label, self.level, tuple(points), labels)

    def clean(self, answer: Any, fields: Texts) -> int | None:
        if _blank(answer) and not self.required:
            return None
        point = read_number(str(answer)) if isinstance(answer, str | float) else answer
        if type(point) is not int or not self.min <= point <= self.max:
            raise InputError(f"Choose a whole number from {self.min} to {self.max}.")
        return point


class Spans(BaseQuestion):
    type: Literal["spans"]
    field: Name = ""  # the rubric fills it in where there is only one to choose

    def clean(self, answer: Any, fields: Texts) -> list[dict[str, Any]]:
        text = None if fields is None else fields.get(self.field, "")
        spans = [] if _blank(answer) else clean_spans(answer, text)
        if self.required and not spans and text != "":
            raise InputError("Mark at least one passage in the text.")
        return spans


class Text(BaseQuestion):
    type: Literal["text"]
    max_length: int = Field(2000, ge=1, le=100_000)

    def clean(self, answer: Any, fields: Texts) -> str | None:
        if _blank(answer):
            if self.required:
                raise InputError("Write an answer.")
            return None
        if not isinstance(text := as_text(answer), str):
            raise InputError("The answer must be text.")
        text = text.replace("\r\n", "\n")  # a browser counts one character, and sends two
        if len(text) > self.max_length:
            raise InputError(f"Use at most {self.max_length:,} characters, not {len(text):,}.")
        return check_text(text)


def _any_case(data: object) -> object:
    if isinstance(data, dict) and "type" in data:
        return data | {"type": lower_case(data["type"])}
    return data


Question = Choice | Checklist | Scale | Spans | Text
WrittenQuestion = Annotated[Question, Field(discriminator="type"), BeforeValidator(_any_case)]


def _blank(answer: object) -> bool:
    return answer is None or (isinstance(answer, str) and not answer.strip())
