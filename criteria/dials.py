"""What can be changed in a rubric's scoring without asking anyone again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from criteria.derived import Derived
from criteria.editing import changed, edited, written
from criteria.files import parse_rubric
from criteria.problems import Keys, RubricError, quoted
from criteria.questions import Checklist
from criteria.rubric import Rubric
from criteria.values import Value, read_number
from criteria.yamltree import Tree
from tabular.errors import InputError


@dataclass(frozen=True)
class Dial:
    """A row's points, a band's or a condition's threshold, or an entry of a map, which has
    `options`. `keys` lead to it in the file."""

    name: str
    group: str
    label: str
    value: Value
    keys: Keys
    options: dict[Value, str] = field(default_factory=dict)

    def say(self, value: Value) -> str:
        return self.options.get(value, str(value))

    def read(self, text: str) -> Value:
        options = {str(value): value for value in self.options}
        if (value := options.get(text) if options else read_number(text)) is None:
            raise InputError(f"{quoted(text)} is no possible value for “{self.label}”.")
        return value


def dials_of(rubric: Rubric) -> dict[str, Dial]:
    dials = (dial for i, value in enumerate(rubric.derived) for dial in _dials(rubric, value, i))
    return {dial.name: dial for dial in dials}


def variant(source: str, settings: Mapping[str, Value]) -> Rubric:
    """The rubric with these dials set, and without its examples, which may no longer fit."""
    data = changed(source, _changes(source, settings) | {("examples",): []})
    try:
        return parse_rubric(written(data))
    except RubricError as error:
        problem = error.problems[0]
        raise InputError(f"These changes make no valid rubric. {problem.message}") from None


def variant_source(source: str, settings: Mapping[str, Value]) -> str:
    """The file with these dials set. The result is not checked."""
    return edited(source, _changes(source, settings))


def _dials(rubric: Rubric, value: Derived, position: int) -> Iterator[Dial]:
    here: Keys = ("derived", position)
    for i, question in enumerate(rubric.questions):
        if isinstance(question, Checklist) and question.name == value.points:
            for j, row in enumerate(question.rows):
                name, keys = f"{question.name}.{row.name}", ("questions", i, "rows", j, "points")
                yield Dial(name, f"{question.label}: points", row.label, row.points, keys)
    for i, band in enumerate(value.bands):
        if band.edge:
            key = "up_to" if band.edge[1] else "below"
            label = f"“{value.outcome.labels[band.value]}” {key.replace('_', ' ')}"
            name, place = f"{value.name}.{i + 1}", (*here, "bands", i, key)
            yield Dial(name, value.label, label, band.edge[0], place)
    for subject, comparison in (value.all or value.any).items():
        for key, limit in comparison.limits.items():
            label = f"{rubric.outcomes[subject].label} {key.replace('_', ' ')}"
            where = (*here, "all" if value.all else "any", subject, key)
            yield Dial(f"{value.name}.{subject}.{key}", value.label, label, limit, where)
    for word, result in value.map.items():
        source = rubric.outcomes[value.inputs[0]]
        name, label = f"{value.name}.{word}", source.labels[source.parse(word)]
        yield Dial(name, value.label, label, result, (*here, "map", word), value.outcome.labels)


def _changes(source: str, settings: Mapping[str, Value]) -> dict[Keys, Any]:
    rubric, data = parse_rubric(source), Tree(source).data
    changes: dict[Keys, Any] = {}
    dials = dials_of(rubric).values()
    for dial in dials:
        if (value := settings.get(dial.name, dial.value)) == dial.value:
            continue
        *above, last = dial.keys
        parent: Any = data
        for key in above:
            parent = parent[key]
        if isinstance(parent, dict):  # the file may have a map's key as a number
            changes[*above, next((key for key in parent if str(key) == last), last)] = value
        else:  # a row that is written as its name alone
            changes[*above,] = {"name": parent, last: value}
    for i, derived in enumerate(rubric.derived):
        # A map may lose a category, whose label has to go too.
        entries = [dial for dial in dials if dial.keys[:3] == ("derived", i, "map")]
        results = {settings.get(dial.name, dial.value) for dial in entries}
        if entries and derived.labels.keys() - results:
            kept = {value: label for value, label in derived.labels.items() if value in results}
            changes["derived", i, "labels"] = kept
    return changes
