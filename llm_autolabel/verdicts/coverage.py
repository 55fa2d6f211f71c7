"""What each model has no label for, and whether that can bias its figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from criteria import Outcome
from llm_autolabel.verdicts.judged import FAILURES, Judged
from reports.ask import Ask
from reports.columns import Column
from reports.document import Block, Text
from reports.table import Cell, Table, count_cell
from reports.wording import count, value_label

COLUMNS = {
    "labelled": "Labelled",
    **FAILURES,
    "examples": "Its own examples",
    "not_asked": "Question not asked",
    "not_run": "Not run",
}


def coverage(model: Judged) -> dict[str, int]:
    """The study's items, by the keys of `COLUMNS`."""
    dataset = model.ask.study.dataset
    counts = {
        "labelled": len(model.voice),
        **{kind: len(items) for kind, items in model.failures.items()},
        "examples": model.n_examples,
        "not_asked": len(model.first()) - len(model.voice),
    }
    return counts | {"not_run": max((dataset.n_items if dataset else 0) - sum(counts.values()), 0)}


def coverage_data(models: Sequence[Judged]) -> dict[str, Any]:
    return {"coverage": {model.name: coverage(model) for model in models}}


def coverage_table(ask: Ask, models: Sequence[Judged]) -> Table:
    counts = list(map(coverage, models))
    shown = [k for k in COLUMNS if k == "labelled" or k in FAILURES or any(c[k] for c in counts)]
    rows = []
    for model, own in zip(models, counts, strict=True):
        link = ask.link("disputed", outcome=model.outcome, sets=model.source.key, why="failed")
        cells = (count_cell(own[k], link if k in FAILURES and own[k] else "") for k in shown)
        rows.append([Cell(model.name), *cells])
    help = (
        "Items, in each model's first repeat. A refusal or a failure is never taken as a label, "
        "and the items that stood in a model's prompt never count for it."
    )
    columns = ["Model", *(COLUMNS[key] for key in shown)]
    return Table("coverage", "What each model labelled", columns, rows, help)


def bias_warnings(models: Sequence[Judged], people: Column, outcome: Outcome) -> Iterator[Block]:
    """For each model that failed on items which these people labelled."""
    for model in models:
        failed, rest = (np.isin(people.item, items) for items in (model.failed, model.voice.item))
        if not failed.any():
            continue
        n, n_rest = (len(np.unique(people.item[rows])) for rows in (failed, rest))
        text = (
            f"“{model.name}” refused or failed on {n:,} of the {count(n + n_rest, 'item')} that "
            f"it shares with the people ({n / (n + n_rest):.1%}). They are left out, and if they "
            "are the harder ones, these figures flatter it."
        )
        if n_rest and outcome.categories is not None:
            text += _contrast(Counter(people.value[failed]), Counter(people.value[rest]), outcome)
        yield Text(text, "warn")


def _contrast(failed: Counter[Any], rest: Counter[Any], outcome: Outcome) -> str:
    shares = {
        value: (n / failed.total(), rest[value] / rest.total()) for value, n in failed.items()
    }
    value = max(shares, key=lambda each: shares[each][0] - shares[each][1])
    there, elsewhere = shares[value]
    label = value_label(outcome, value)
    return f" “{label}” is {there:.0%} of the labels on them, and {elsewhere:.0%} on the others."
