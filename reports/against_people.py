"""One voice, such as a model or an imported column, against a group of people.

A majority is steadier than the people in it, and its ties are the hardest items, so agreement
with it flatters. It therefore comes with two figures that can be set side by side: the voice with
one person, and one person with another, on the same items.
"""

from typing import Any

import numpy as np

from agreement import Ratings
from agreement.comparison import NOTHING_IN_COMMON
from agreement.ratings import Codes
from agreement.vote import majority
from criteria import Outcome
from reports.ask import Ask
from reports.columns import Column
from reports.measuring import measure, prevalence
from reports.sources import Source

MAJORITY = 0  # in place of a rater's key


def voice_of(ask: Ask, source: Source, name: str) -> Column:
    """One label an item: a group's majority, ties left out, or else its first rater's.

    For a model that is its first repeat, since a vote over repeats would drop its hardest items.
    """
    column = ask.labels(source).column(name)
    if source.is_group:
        return _majority(column, source.outcomes[name])
    return column.where(column.rater == min(source.raters, default=0))


def voice_name(source: Source) -> str:
    part = "majority" if source.is_group else "first repeat"
    return f"{source.name} ({part})" if source.has_several else source.name


def on_items_of(voice: Column, others: Column) -> Column:
    return others.where(np.isin(others.item, voice.item))


def shared(people: Column) -> Column:
    """Their labels on the items that have several."""
    _, item, n = np.unique(people.item, return_inverse=True, return_counts=True)
    return people.where(n[item] > 1)


def against_people(voice: Column, people: Column, outcome: Outcome) -> dict[str, Any]:
    people = on_items_of(voice, people)
    if not len(people):
        return {"reason": NOTHING_IN_COMMON}
    theirs, winners = people.ratings(outcome), _majority(people, outcome)
    several = shared(people)
    return {
        "reason": None,
        "n_items": theirs.n_items,
        "n_tied": theirs.n_items - len(winners),
        "n_shared_items": theirs.n_shared_items,
        "prevalence": prevalence(_on(voice, np.unique(people.item)).ratings(outcome), outcome),
        "people_prevalence": prevalence(theirs, outcome),
        "with_majority": _paired(voice, winners, outcome),
        # A row for each person's label. Those of one task stay a cluster, so none adds precision.
        "with_one_person": _paired(voice, several, outcome),
        "among_people": measure(several.ratings(outcome), outcome),
    }


def _majority(column: Column, outcome: Outcome) -> Column:
    ratings = column.ratings(outcome)
    winners = np.array([majority(votes) for _, votes in ratings.votes()], dtype=object)
    first = _on(column, np.array(ratings.items, np.intp))
    voted = Column(first.item, first.task, np.full(len(first), MAJORITY), winners)
    return voted.where(np.array([winner is not None for winner in winners], dtype=bool))


def _on(sorted_by_item: Column, items: Codes) -> Column:
    return sorted_by_item.where(np.searchsorted(sorted_by_item.item, items))


def paired(voice: Column, others: Column, outcome: Outcome) -> Ratings:
    """Two raters: the voice, and whoever gave each of the other labels."""
    n = len(others)
    return Ratings.from_columns(
        np.tile(np.arange(n), 2),
        np.repeat([0, 1], n),
        np.concatenate([_on(voice, others.item).value, others.value]),
        categories=outcome.categories,
        clusters=np.tile(others.task, 2),
    )


def _paired(voice: Column, others: Column, outcome: Outcome) -> dict[str, Any]:
    figures = measure(paired(voice, others, outcome), outcome)
    return {"n_pairs": len(others), "coefficients": figures["coefficients"]}
