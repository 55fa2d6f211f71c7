"""Conditions: when a question is asked, and derived values that are 1 or 0."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import pydantic

from criteria.outcomes import Outcome
from criteria.parts import Part, Several, Words, WrittenNumber
from criteria.problems import Mistake, at, quoted
from criteria.values import Value
from tabular.errors import did_you_mean

COMPARISONS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}


class Comparison(Part):
    """What one answer or value must be. A bare word, or a list of them, stands for `is`."""

    is_: Several[Words] = pydantic.Field((), alias="is")
    is_not: Several[Words] = ()
    at_least: WrittenNumber | None = None
    above: WrittenNumber | None = None
    at_most: WrittenNumber | None = None
    below: WrittenNumber | None = None

    @classmethod
    def expand(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"is": data}

    @property
    def limits(self) -> dict[str, int | float]:
        return {key: limit for key in COMPARISONS if (limit := getattr(self, key)) is not None}

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.is_ or self.is_not or self.limits):
            raise Mistake("Say what the answer must be, such as “yes” or “{at_least: 1}”.")
        return self


class Condition(Part):
    """Comparisons by name, of which all or any must hold. Bare comparisons stand for `all`."""

    all: dict[Words, Comparison] = {}
    any: dict[Words, Comparison] = {}

    @classmethod
    def expand(cls, data: Any) -> Any:
        bare = isinstance(data, dict) and not {"all", "any"} & data.keys()
        return {"all": data} if bare else data

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.all) == bool(self.any):
            raise Mistake("Give comparisons under either “all” or “any”.")
        return self


@dataclass(frozen=True)
class Ticks:
    """A checklist, as a condition sees it: its rows' labels by name."""

    label: str
    rows: dict[str, str]


@dataclass(frozen=True)
class Rule:
    """A condition whose names have been looked up. A comparison with nothing to compare fails."""

    tests: tuple[tuple[str, Callable[[Any], bool]], ...]
    needs_all: bool
    text: str

    def holds(self, values: Mapping[str, Any]) -> bool:
        results = (name in values and test(values[name]) for name, test in self.tests)
        return all(results) if self.needs_all else any(results)


def make_rule(condition: Condition, known: Mapping[str, Outcome | Ticks]) -> Rule:
    tests, phrases = [], []
    for name, comparison in (condition.all or condition.any).items():
        with at("all" if condition.all else "any", name):
            subject = known[name]
            if isinstance(subject, Ticks):
                test, words = _on_ticks(comparison, subject)
            else:
                test, words = _on_outcome(comparison, subject)
        tests.append((name, test))
        phrases.append(f"“{subject.label}” {' and '.join(words)}")
    text = (", and " if condition.all else ", or ").join(phrases)
    return Rule(tuple(tests), bool(condition.all), text)


def _on_ticks(comparison: Comparison, ticks: Ticks) -> tuple[Callable[[Any], bool], list[str]]:
    if comparison.limits:
        raise Mistake("A checklist is not a number. Name its rows, or compare its points.")
    for row in (*comparison.is_, *comparison.is_not):
        if row not in ticks.rows:
            raise Mistake(f"There is no row {quoted(row)}. {did_you_mean(row, ticks.rows)}")
    wanted, unwanted = set(comparison.is_), set(comparison.is_not)

    def test(ticked: list[str]) -> bool:
        return (not wanted or not wanted.isdisjoint(ticked)) and unwanted.isdisjoint(ticked)

    words = [
        f"{verb} {either([ticks.rows[row] for row in rows])} ticked"
        for verb, rows in (("has", comparison.is_), ("does not have", comparison.is_not))
        if rows
    ]
    return test, words


def _on_outcome(
    comparison: Comparison, outcome: Outcome
) -> tuple[Callable[[Any], bool], list[str]]:
    if comparison.limits and not outcome.numeric:
        raise Mistake(f"The values of {outcome.name} are not numbers. List the ones you mean.")
    wanted = [outcome.parse(word) for word in comparison.is_]
    unwanted = [outcome.parse(word) for word in comparison.is_not]
    limits = [(COMPARISONS[key], limit) for key, limit in comparison.limits.items()]

    def test(value: Value) -> bool:
        listed = (not wanted or value in wanted) and value not in unwanted
        return listed and all(compare(value, limit) for compare, limit in limits)

    def phrase(verb: str, values: list[Value]) -> list[str]:
        labels = [outcome.labels.get(value, str(value)) for value in values]
        return [f"{verb} {either(labels)}"] if values else []

    passing = [value for value in outcome.categories or () if test(value)]
    if outcome.categories and not passing:
        raise Mistake(f"No value of {outcome.name} can meet this condition.")
    if outcome.option_names or (passing and all(outcome.labels[v] != str(v) for v in passing)):
        return test, phrase("is", passing)  # people see labels, not the numbers behind them
    bounds = [f"is {key.replace('_', ' ')} {n}" for key, n in comparison.limits.items()]
    return test, [*phrase("is", wanted), *phrase("is not", unwanted), *bounds]


def either(labels: list[str], word: str = "or") -> str:
    """`“a”, “b” or “c”`."""
    *first, last = [f"“{label}”" for label in labels]
    return f"{', '.join(first)} {word} {last}" if first else last
