"""The columns that a study's rubrics give to a table of labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from annotation.verdicts import value_type
from criteria import Checklist, Outcome, Rubric, Spans


class Column(NamedTuple):
    """`read` takes a label's answers and its values. An outcome's needs only the values."""

    name: str
    kind: type
    read: Callable[[Mapping[str, Any], Mapping[str, Any]], object]
    is_outcome: bool = True


def answer_columns(rubrics: Sequence[Rubric]) -> dict[str, list[Column]]:
    """For each question and derived value its own column, and for some choices their values'."""
    parts: dict[str, list[Any]] = {}
    for rubric in rubrics:
        for part in (*rubric.questions, *rubric.derived):
            parts.setdefault(part.name, []).append(rubric.outcomes.get(part.name, part))
    return {name: list(_columns(name, alike)) for name, alike in parts.items()}


def _columns(name: str, parts: Sequence[Any]) -> Iterator[Column]:
    if not all(isinstance(part, Outcome) for part in parts):
        lists = all(isinstance(part, Checklist | Spans) for part in parts)
        kind = object if lists else str
        yield Column(name, kind, lambda given, values: values.get(name, given.get(name)), False)
        return
    value = Column(name, value_type(*parts), lambda _, values: values.get(name))
    options = parts[0].option_names
    # Where arms spell an outcome differently, only its values can be compared.
    if any(part.option_names != options for part in parts) or all(
        str(value) == option for value, option in options.items()
    ):
        yield value
    else:
        yield Column(name, str, lambda _, values: options.get(v := values.get(name), v))
        yield value._replace(name=f"{name}_value")
