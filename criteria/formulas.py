"""Each derived value's rule, checked against its inputs: how to compute it and how to say it."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from criteria.conditions import Ticks, either, make_rule
from criteria.derived import Derived
from criteria.outcomes import Outcome
from criteria.problems import Mistake, at, quoted
from criteria.questions import Checklist, Question
from criteria.values import Value, total

Known = Mapping[str, Outcome | Ticks]
Compute = Callable[[Mapping[str, Any]], Value]


@dataclass(frozen=True)
class Formula:
    name: str
    inputs: frozenset[str]
    compute: Compute
    text: str


def make_formula(derived: Derived, known: Known, questions: Mapping[str, Question]) -> Formula:
    if condition := derived.condition:
        rule, labels = make_rule(condition, known), derived.outcome
        text = f"{_say(labels, 1)} when {rule.text}; otherwise {_say(labels, 0)}."
        return Formula(derived.name, frozenset(derived.inputs), lambda v: int(rule.holds(v)), text)
    if derived.points:
        compute, text = _points(questions.get(derived.points))
    elif derived.sum:
        compute, text = _sum([_numeric(known, name, "sum") for name in derived.sum])
    elif derived.bands:
        compute, text = _bands(derived, _numeric(known, derived.inputs[0], "of"))
    else:
        compute, text = _map(derived, known[derived.inputs[0]])
    return Formula(derived.name, frozenset(derived.inputs), compute, text)


def _points(checklist: Question | None) -> tuple[Compute, str]:
    if not isinstance(checklist, Checklist):
        raise Mistake("Only a checklist has points. To add up other answers, use “sum”.", "points")
    if not any(row.points for row in checklist.rows):
        raise Mistake(f"No row of {checklist.name} has points.", "points")
    alike: dict[tuple[Value, frozenset[str]], list[str]] = {}
    for row in checklist.rows:
        partners = checklist.partners.get(row.name, frozenset())
        alike.setdefault((row.points, partners), []).append(row.label)
    sentences = [f"Add up the points of the rows ticked under “{checklist.label}”, each row once."]
    for (points, partners), labels in alike.items():
        others = [row.label for row in checklist.rows if row.name in partners]
        only = f", but only if {either(others)} is ticked too" if others else ""
        verb = "each count" if len(labels) > 1 else "counts"
        sentences.append(f"{either(labels, 'and')} {verb} {points}{only}.")
    return lambda values: checklist.points(values[checklist.name]), " ".join(sentences)


def _sum(terms: list[Outcome]) -> tuple[Compute, str]:
    text = f"The sum of {either([term.label for term in terms], 'and')}."
    return lambda values: total(values[term.name] for term in terms), text


def _bands(derived: Derived, source: Outcome) -> tuple[Compute, str]:
    edges = [band.edge for band in derived.bands if band.edge]
    results, outcome = [band.value for band in derived.bands], derived.outcome
    lower: list[list[str]] = [[]]
    lower += [[f"{'above' if inside else 'at least'} {n}"] for n, inside in edges]
    upper = [[f"{'at most' if inside else 'below'} {n}"] for n, inside in edges] + [[]]
    cases = [
        f"{_say(outcome, value)} if it is {' and '.join(low + high) or 'anything'}"
        for value, low, high in zip(results, lower, upper, strict=True)
    ]
    text = f"From “{source.label}”: {'; '.join(cases)}."
    return lambda values: results[bisect_left(edges, (values[source.name], True))], text


def _map(derived: Derived, source: Outcome | Ticks) -> tuple[Compute, str]:
    if isinstance(source, Ticks) or source.categories is None:
        raise Mistake("A map needs a choice, a scale or a derived value with categories.", "of")
    table: dict[Value, Value] = {}
    for word, result in derived.map.items():
        with at("map", word):
            if (value := source.parse(word)) in table:
                raise Mistake(f"{quoted(word)} is already in the map.")
        table[value] = result
    for value in source.categories:
        if value not in table:
            raise Mistake(f"The map lacks {quoted(source.option_names.get(value, value))}.", "map")
    outcome = derived.outcome
    cases = [f"“{source.labels[v]}” gives {_say(outcome, table[v])}" for v in source.categories]
    return lambda values: table[values[source.name]], f"From “{source.label}”: {'; '.join(cases)}."


def _numeric(known: Known, name: str, key: str) -> Outcome:
    source = known[name]
    if isinstance(source, Ticks):
        raise Mistake(f"{name} is a checklist. Derive its points first, and use those.", key)
    if not source.numeric:
        raise Mistake(f"The values of {name} are not numbers. Give each a numeric value.", key)
    return source


def _say(outcome: Outcome, value: Value) -> str:
    label = outcome.labels[value]
    return label if label == str(value) else f"{value} ({label})"
