"""What the parts of a rubric file share: names, text, numbers and shorthands."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    model_validator,
)

from criteria.problems import Mistake, quoted
from criteria.values import Level, Number, Value, as_text, read_number, spelling

T = TypeVar("T")

MAX_NUMBER = 10**9


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d_]\w{0,63}", text):
        raise Mistake(
            f"{quoted(text)} can't be a name. Start with a letter and use up to 64 letters, "
            "digits and underscores; the words that people see go in “label” or “prompt”."
        )
    return text


def _line(text: str) -> str:
    if not (line := " ".join(text.split())):
        raise Mistake("This can't be empty.")
    return line


def _number(value: object) -> Number:
    number = read_number(str(value))
    if number is None:
        raise Mistake(f"{quoted(value)} is not a number, such as 2 or 0.5.")
    if abs(number) > MAX_NUMBER:
        raise Mistake(f"Numbers go up to {MAX_NUMBER:,}.")
    return number


def _value(value: object) -> Value:
    if not isinstance(text := as_text(value), str):
        raise Mistake("Expected one number or word.")
    return _line(text) if read_number(text) is None else _number(text)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


def lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Words = Annotated[str, BeforeValidator(as_text)]
Line = Annotated[Words, AfterValidator(_line)]
Name = Annotated[Words, AfterValidator(_name)]
WrittenNumber = Annotated[Number, PlainValidator(_number)]
WrittenValue = Annotated[Value, PlainValidator(_value)]
WrittenLevel = Annotated[Level, BeforeValidator(lower_case)]
Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]


class Part(BaseModel):
    """A frozen part of a rubric. A known key with nothing after it counts as left out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        if isinstance(data, dict):
            data = {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}
        return cls.expand(data)

    @classmethod
    def expand(cls, data: Any) -> Any:
        """Writes out shorthands and defaults that depend on other keys."""
        return data


class Named(Part):
    """A part that may be written as its name alone."""

    name: Name
    label: Line = ""

    @classmethod
    def expand(cls, data: Any) -> Any:
        if isinstance(data, str | int | float):
            data = {"name": data}
        if isinstance(data, dict) and "name" in data:
            return {"label": label_for(data["name"])} | data
        return data


def label_for(name: object) -> str:
    words = str(as_text(name)).replace("_", " ").strip() or "?"
    return words[0].upper() + words[1:]


def refuse_twins(names: Iterable[str], key: str) -> None:
    seen = set()
    for i, name in enumerate(names):
        if spelling(name) in seen:
            raise Mistake(f"{quoted(name)} appears twice.", key, i)
        seen.add(spelling(name))
