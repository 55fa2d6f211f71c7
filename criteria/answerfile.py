"""Scoring a JSON Lines file of answers."""

import json
from typing import Any

from criteria.answers import AnswerError, read_answers
from criteria.questions import Checklist, Spans
from criteria.rubric import Rubric
from criteria.values import Value
from tabular.errors import InputError
from tabular.records import read_json
from tabular.table import RowError
from tabular.text import Text, decode, unfenced

IDS = ("id", "item")


def score_file(rubric: Rubric, name: str, data: bytes) -> list[dict[str, Value]]:
    """For each line, its id and its derived values, or its outcomes if the rubric derives none."""
    try:
        table = read_json(name, Text.of(unfenced(decode(data))), lines=True).whole()
        known = [*IDS, *(field.name for field in rubric.fields), *rubric.plan]
        keys = {table.find(key): key for key in known}
        results = []
        for i, row in enumerate(table.frame.iter_rows(named=True)):
            cells = {keys.get(column, column): cell for column, cell in row.items() if cell}
            try:
                results.append(_score_line(rubric, cells))
            except AnswerError as error:
                raise RowError(table.places[i], str(error), table.unit) from None
    except InputError as error:
        raise InputError(f"{name}{',' if isinstance(error, RowError) else ':'} {error}") from None
    return results


def _score_line(rubric: Rubric, cells: dict[str, Any]) -> dict[str, Value]:
    texts = {field.name: cells.pop(field.name) for field in rubric.fields if field.name in cells}
    ids = {key: cells.pop(key) for key in IDS if key in cells and key not in rubric.plan}
    unchecked = set()
    for question in rubric.questions:
        if isinstance(question, Checklist | Spans) and question.name in cells:
            cells[question.name] = _as_list(cells[question.name])
        if isinstance(question, Spans) and question.field not in texts:
            unchecked.add(question.name)  # no rule uses marks, so a line needs no text for them
    _, values, errors = read_answers(rubric, cells, texts)
    if errors := {name: message for name, message in errors.items() if name not in unchecked}:
        raise AnswerError(errors)
    wanted = [value.name for value in rubric.derived] or rubric.outcomes
    return ids | {name: values[name] for name in wanted if name in values}


def _as_list(cell: str) -> Any:
    """A table holds a list as its JSON text."""
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else cell
    except (ValueError, RecursionError):
        return cell
