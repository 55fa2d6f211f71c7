"""The report “With against without criteria”: is agreement higher on one side than another?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from agreement import Ratings
from agreement.comparison import compare, compare_raters, holm
from reports import costs, tables
from reports.against_people import voice_name, voice_of
from reports.ask import Ask
from reports.choosing import (
    choose_coefficient,
    choose_outcome,
    choose_set,
    choose_sets,
    same_scale,
    with_outcomes,
)
from reports.differences import Difference, difference_blocks
from reports.document import Block, Document, Empty, Text
from reports.measuring import describe
from reports.sources import Kind, Source
from reports.wording import Figures, listed
from tabular.errors import InputError

MOST_SIDES = 8
PREVALENCE_GAP = 0.1

NOTHING_YET = Empty(
    "Nothing to compare yet",
    "This page tests whether raters agree more under one rubric than under another. It needs "
    "labels from two arms, two imported groups or two model runs. To compare two versions of a "
    "rubric, copy the study and change the copy's rubric: its arms appear here too.",
)
CHOOSE_TWO = (
    "Choose two groups of raters that give this outcome, or two single raters such as model runs."
)
CHOOSE_FIRST = (
    "Settle the outcome and the coefficient before you look: no correction covers trying several."
)
NOT_RANDOM = (
    "These people were not assigned to the sides at random within one study, so a difference may "
    "come from who was recruited, and when, rather than from the rubric."
)


def build(ask: Ask) -> Document:
    sources = with_outcomes(ask.sources)
    groups, single = _parted(sources)
    if len(groups) < 2 and (len(single) < 2 or len(sources) < 3):
        return Document([NOTHING_YET])
    name, sources = choose_outcome(ask, sources)
    key = choose_coefficient(ask, sources[0].outcomes[name])
    sides = [source for source in sources if source.kind != Kind.GOLD]
    groups, single = _parted(choose_sets(ask, sides, _default(ask, sides)))
    if max(len(groups), len(single)) > MOST_SIDES:
        raise InputError(f"Choose at most {MOST_SIDES} groups, and {MOST_SIDES} single raters.")

    document = Document([], {"outcome": name, "coefficient": key})
    if len(groups) > 1:
        _add_groups(document, ask, groups, name, key)
    people = [s for s in sources if s.kind != Kind.MODEL and s not in single]
    if len(single) > 1 and people:
        reference = choose_set(ask, people, "people", "Runs against")
        _add_runs(document, ask, single, reference, name, key)
    document.blocks.append(
        Text(CHOOSE_FIRST, "notice") if document.blocks else Text(CHOOSE_TWO, "lead")
    )
    return document


def _parted(sources: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    single = [s for s in sources if not s.is_group and s.kind != Kind.GOLD]
    return [source for source in sources if source.is_group], single


def _default(ask: Ask, sources: Sequence[Source]) -> list[Source]:
    """The narrowest circle that holds two groups, and likewise for single raters."""
    groups, single = _parted(sources)
    own = [source for source in groups if source.study == ask.study]
    arms, models = [s for s in own if s.is_arm], [s for s in single if s.kind == Kind.MODEL]
    chosen = []
    for circles in ([arms, own, groups], [models, single]):
        chosen += next((circle for circle in circles if len(circle) > 1), [])[:MOST_SIDES]
    return chosen


def _add_groups(document: Document, ask: Ask, sides: list[Source], name: str, key: str) -> None:
    _check_scales(sides, name)
    outcome = sides[0].outcomes[name]
    ratings = {side: _ratings(ask, side, name) for side in sides}
    pairs = list(combinations(sides, 2))
    results = holm([compare(ratings[a], ratings[b], key, outcome.level) for a, b in pairs])
    found = [Difference(a.name, b.name, r) for (a, b), r in zip(pairs, results, strict=True)]

    items, n_sides = np.unique(
        np.concatenate([r.items for r in ratings.values()]), return_counts=True
    )
    figures = []
    for side in sides:
        labels = ask.labels(side)
        figures.append(describe(side, labels.where(np.isin(labels.item, items[n_sides > 1])), name))
    effort = [costs.cost_of(side, ask.labels(side)) for side in sides]
    title = f"The sides on “{outcome.label}”, on the items that they share"
    lead, *rest = difference_blocks("difference", found, key, outcome.label)
    document.blocks += [
        lead,
        *_cautions(sides, figures),
        *rest,
        tables.side_by_side("sides", title, [side.name for side in sides], figures),
        *costs.cost_blocks(effort),
    ]
    document.data |= {"groups": [d.as_dict() for d in found], "sides": figures, "costs": effort}


def _add_runs(
    document: Document, ask: Ask, runs: list[Source], people: Source, name: str, key: str
) -> None:
    _check_scales([people, *runs], name)
    outcome = people.outcomes[name]
    theirs = ask.labels(people).column(name).ratings(outcome)
    voices = {run: voice_of(ask, run, name).ratings(outcome) for run in runs}
    pairs = list(combinations(runs, 2))
    results = holm(
        [compare_raters(voices[a], voices[b], theirs, key, outcome.level) for a, b in pairs]
    )
    found = [
        Difference(voice_name(a), voice_name(b), r)
        for (a, b), r in zip(pairs, results, strict=True)
    ]
    if document.blocks:
        document.blocks.append(Text("Runs against the same people", "heading"))
    lead, *rest = difference_blocks("runs", found, key, outcome.label, against=people.name)
    text = (
        f"A single run has no agreement of its own, so this is its agreement with “{people.name}”, "
        "one label at a time. A run that follows their rubric has an advantage there."
    )
    document.blocks += [lead, Text(text, "help"), *rest]
    document.data |= {"people": people.name, "runs": [each.as_dict() for each in found]}


def _ratings(ask: Ask, side: Source, name: str) -> Ratings:
    """A name in two imported groups is one person, who is then left out of both at once."""
    ratings = ask.labels(side).column(name).ratings(side.outcomes[name])
    return (
        ratings
        if side.is_arm
        else replace(ratings, raters=[side.raters[pk].name for pk in ratings.raters])
    )


def _check_scales(sources: Sequence[Source], name: str) -> None:
    first = sources[0]
    for other in sources:
        if not same_scale(first.outcomes[name], other.outcomes[name]):
            raise InputError(
                f"“{first.name}” and “{other.name}” give “{name}” different values or levels, so "
                "their agreement can't be compared. Choose an outcome that they define alike."
            )


def _cautions(sides: Sequence[Source], figures: Sequence[Figures]) -> Iterator[Block]:
    if not all(side.is_arm and side.study == sides[0].study for side in sides):
        yield Text(NOT_RANDOM, "notice")
    by_label: dict[str, dict[str, Any]] = {}
    for side in figures:
        for each in side["prevalence"]["shares"]:
            by_label.setdefault(each["label"], {})[side["name"]] = each["share"]
    gaps = {label: float(np.ptp(list(shares.values()))) for label, shares in by_label.items()}
    if (
        gaps
        and gaps[label := max(reversed(gaps), key=lambda label: round(gaps[label], 9))]
        >= PREVALENCE_GAP
    ):
        shares = listed(f"{share:.0%} in “{name}”" for name, share in by_label[label].items())
        text = (
            f"The sides differ in what they find: the share of “{label}” is {shares}. The more one "
            "label dominates, the higher percent agreement and AC1 are for that reason alone."
        )
        yield Text(text, "warn")
