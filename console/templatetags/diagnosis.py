"""Items with everyone's answers side by side."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from django import template

from annotation import display
from annotation.models import Item, Label
from console.access import researcher
from criteria import Checklist, Outcome, Rubric, Spans, score
from criteria.examples import example_of
from reports.diagnosis import versions
from reports.diagnosis.criterion import criteria_of
from reports.diagnosis.majority import coverage, majority_answers
from reports.wording import value_label
from tabular.errors import InputError

register = template.Library()

MOST_COLUMNS = 8


@register.simple_tag(takes_context=True)
def item_cards(context: template.RequestContext, asked: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The report that names the items may be older than the labels."""
    study = context["study"]
    if not (label_set := study.label_sets().filter(pk=asked["set"]).first()):
        return []
    version = versions.version_of(label_set)
    newest = versions.newest(version, researcher(context.request))
    items, by_item = study.items().defer("hidden").in_bulk(asked["items"]), defaultdict(list)
    labels = study.counted_labels(label_set).filter(item__in=asked["items"])
    for label in labels.select_related("rater").order_by("rater_id"):
        by_item[label.item_id].append(label)
    rubric = version.parsed
    return [
        _card(rubric, rubric.outcomes[asked["outcome"]], items[pk], by_item[pk])
        | {"newest": newest, "example": example_of(newest.parsed, items[pk].fields)}
        for pk in asked["items"]
        if by_item[pk]
    ]


def _card(rubric: Rubric, outcome: Outcome, item: Item, labels: list[Label]) -> dict[str, Any]:
    columns = _columns(outcome, labels)
    given = [column[0].answers for column in columns]
    headings = [{"rater": column[0].rater, "n_more": len(column) - 1} for column in columns]
    card = {"item": item, "headings": headings, "texts": _texts(rubric, item, labels)}
    votes = Counter(label.values.get(outcome.name) for label in labels).most_common()
    card["votes"] = [(n, value_label(outcome, v)) for v, n in votes if v is not None]
    card["n_hidden"] = len(labels) - sum(map(len, columns))
    try:
        voted = [majority_answers(rubric, [label.answers for label in labels], item.fields)]
    except InputError as error:
        voted, card["no_majority"] = [], str(error)
    rows = [
        {"label": label, "cells": cells, "split": len(set(cells[: len(given)])) > 1}
        for label, cells in _rows(rubric, outcome, given + voted)
    ]
    return card | {"rows": rows, "raters": [label.rater for label in labels]}


def _columns(outcome: Outcome, labels: list[Label]) -> list[list[Label]]:
    """Raters with the same answers share one. If they are too many, each label has its turn."""
    alike: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        alike[repr(sorted(label.answers.items()))].append(label)
    by_value: dict[Any, list[list[Label]]] = defaultdict(list)
    for group in sorted(alike.values(), key=len, reverse=True):
        by_value[group[0].values.get(outcome.name)].append(group)
    places = [
        (turn, n, g) for n, groups in enumerate(by_value.values()) for turn, g in enumerate(groups)
    ]
    return [group for *_, group in sorted(sorted(places)[:MOST_COLUMNS], key=lambda p: p[1])]


def _rows(rubric: Rubric, outcome: Outcome, given: list[Any]) -> list[tuple[str, list[str | None]]]:
    """The rows that anyone ticked, the other questions, and last the final label."""
    rows, criteria = [], criteria_of(rubric)
    for question in rubric.questions:
        name = question.name
        if isinstance(question, Checklist) and any(answers.get(name) for answers in given):
            for row in (each for each in criteria if each.question is question):
                if any(ticks := list(map(row.value, given))):
                    rows.append((row.label, [None if n is None else "✓" * int(n) for n in ticks]))
        elif name != outcome.name and any(name in answers for answers in given):
            words = [display.describe(question, a[name]) if name in a else None for a in given]
            rows.append((question.label, words))
    values = [score(rubric, answers).get(outcome.name) for answers in given]
    return [
        *rows,
        (outcome.label, [None if v is None else value_label(outcome, v) for v in values]),
    ]


def _texts(rubric: Rubric, item: Item, labels: list[Label]) -> list[tuple[str, list[Any]]]:
    """Each field in pieces, with how many raters marked the piece, and whether that is most."""
    texts = []
    for field in rubric.fields:
        text = item.fields.get(field.name, "")
        names = [q.name for q in rubric.questions if isinstance(q, Spans) and q.field == field.name]
        marks = [
            sorted(
                (s for name in names for s in label.answers.get(name, ())), key=lambda s: s["start"]
            )
            for label in labels
        ]
        runs = groupby(zip(text, coverage(text, marks), strict=True), lambda pair: pair[1])
        pieces = [("".join(c for c, _ in run), n, 2 * n > len(labels)) for n, run in runs]
        texts += [(field.label, pieces)] if text else []
    return texts
