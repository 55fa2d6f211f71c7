"""Labels of any origin, laid out side by side."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from django.db.models import prefetch_related_objects

from annotation import display
from annotation.models import Label
from criteria import Outcome, Spans


def label_table(labels: Sequence[Label], outcomes: Mapping[str, Outcome]) -> dict[str, Any]:
    """A row for each label, and a column for each question or outcome that any of them has."""
    prefetch_related_objects(labels, "rubric")
    columns: dict[str, str] = {}
    rows = []
    for label in labels:
        cells = _cells(label, outcomes)
        columns = columns | {name: cells[name][0] for name in cells if name not in columns}
        rows.append((label, {name: words for name, (_, words) in cells.items()}))
    names = sorted(columns, key=lambda name: name in outcomes)  # what is compared comes last
    return {
        "columns": [columns[name] for name in names],
        "rows": [(label, [cells.get(name) for name in names]) for label, cells in rows],
    }


def marked_texts(label: Label, fields: Mapping[str, str]) -> list[dict[str, Any]]:
    """For each question on which it marks something, the text as (piece, is marked) pairs."""
    questions = label.rubric.parsed.questions if label.rubric else ()
    return [
        {
            "label": label,
            "question": question,
            "pieces": marked_pieces(fields[question.field], spans),
        }
        for question in questions
        if isinstance(question, Spans) and (spans := label.answers.get(question.name))
    ]


def _cells(label: Label, outcomes: Mapping[str, Outcome]) -> dict[str, tuple[str, str]]:
    """By name, a heading and the answer in words. Imports and votes have values only."""
    cells = {}
    if label.rubric:
        outcomes = {**outcomes, **label.rubric.parsed.outcomes}
        for question, words in display.describe_all(label.rubric.parsed, label.answers):
            cells[question.name] = (question.label, words)
    # PostgreSQL does not keep the order of a JSON object's keys.
    for name in {**outcomes, **label.values}:
        if (value := label.values.get(name)) is None:
            continue
        outcome = outcomes.get(name)
        cell = (outcome.label, outcome.labels.get(value, value)) if outcome else (name, value)
        cells.setdefault(name, (cell[0], str(cell[1])))
    return cells


def marked_pieces(text: str, spans: Sequence[Mapping[str, Any]]) -> list[tuple[str, bool]]:
    marked = [False] * len(text)
    for span in spans:
        marked[span["start"] : span["end"]] = [True] * (span["end"] - span["start"])
    runs = groupby(zip(text, marked, strict=True), key=lambda pair: pair[1])
    return [("".join(point for point, _ in run), is_marked) for is_marked, run in runs]
