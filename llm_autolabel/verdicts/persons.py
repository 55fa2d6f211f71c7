"""Each model against each person, and against each gold set."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agreement import coefficients
from llm_autolabel.verdicts.judged import Judged
from reports import tables
from reports.against_people import on_items_of, paired
from reports.ask import Ask
from reports.confusing import Facing
from reports.document import Block, Text
from reports.sources import Source
from reports.table import Cell, Table, count_cell, estimate_cell

MOST_PEOPLE = 50
KEYS = ("percent", "cohen_kappa", "gwet_ac1")


def person_blocks(
    ask: Ask, pairs: Sequence[tuple[Judged, Source]]
) -> tuple[list[Block], list[dict[str, Any]]]:
    blocks: list[Block] = []
    figures = []
    for model, people in pairs:
        found, n_people = _measure(ask, model, people)
        if found:
            folded = len(pairs) > 1
            blocks.append(_table(ask, model, people, found, n_people, folded=folded))
            figures += found
    return [Text("Person by person", "heading"), *blocks] if blocks else [], figures


def _measure(ask: Ask, model: Judged, people: Source) -> tuple[list[dict[str, Any]], int]:
    """For those who share most items with the model. Also, how many share any."""
    outcome = people.outcomes[model.outcome]
    keys = KEYS if outcome.categories else KEYS[:2]
    theirs = on_items_of(model.voice, ask.labels(people).column(model.outcome))
    raters, n_items = np.unique(theirs.rater, return_counts=True)
    found = []
    for rater in sorted(raters[np.argsort(-n_items, kind="stable")[:MOST_PEOPLE]].tolist()):
        own = theirs.where(theirs.rater == rater)
        estimates = coefficients(paired(model.voice, own, outcome), outcome.level, keys)
        peers = None
        if len(others := on_items_of(own, theirs.where(theirs.rater != rater))):
            peers = coefficients(paired(own, others, outcome), outcome.level, ["cohen_kappa"])
        found.append(
            {
                "model": model.name,
                "against": people.name,
                "rater": rater,
                "person": people.raters[rater].name if people.has_several else people.name,
                "n_items": len(own),
                "coefficients": {key: each.as_dict() for key, each in estimates.items()},
                "with_the_others": peers and peers["cohen_kappa"].as_dict(),
            }
        )
    return found, len(raters)


def _table(
    ask: Ask,
    model: Judged,
    people: Source,
    found: list[dict[str, Any]],
    n_people: int,
    *,
    folded: bool,
) -> Table:
    keys = list(found[0]["coefficients"])
    columns = ["Against", "Items", *(tables.coefficient_name(found, key) for key in keys)]
    columns += ["Their κ with the other people"] * people.is_group
    rows = []
    for each in found:
        facing = Facing(ask, model.outcome, model.source, people, (model.rater, each["rater"]))
        peers = each["with_the_others"]
        rows.append(
            [
                Cell(each["person"]),
                count_cell(each["n_items"], ask.link("confusion", **facing.query)),
                *(estimate_cell(each["coefficients"][k], percent=k == "percent") for k in keys),
                *[estimate_cell(peers) if peers else Cell("–")] * people.is_group,
            ]
        )
    help = "With 95% intervals over items."
    if n_people > len(found):
        help += f" These are the {len(found)} of {n_people:,} people who share most items with it."
    name, title = f"persons-{model.source.key}-{people.key}", f"“{model.name}” and “{people.name}”"
    return Table(name, title, columns, rows, help, most=12, folded=folded)
