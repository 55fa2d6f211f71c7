"""One rater, such as a model or an imported column, against the people of an arm.

A majority is steadier than the people in it, and its ties are the hardest items, so agreement
with it flatters. It therefore comes with two figures that can be set side by side: the rater with
one person, and one person with another, on the same items.
"""

from typing import Any

import numpy as np

from agreement import Ratings
from agreement.ratings import Codes
from agreement.vote import majority
from criteria import Outcome
from reports.columns import Column
from reports.measuring import measure, prevalence

NOTHING_IN_COMMON = "They have not labelled any item in common."


def against_people(rater: Column, people: Column, outcome: Outcome) -> dict[str, Any]:
    people = people.where(np.isin(people.item, rater.item))
    if not len(people):
        return {"reason": NOTHING_IN_COMMON}
    rater = rater.where(np.argsort(rater.item))
    theirs = people.ratings(outcome)
    same_items = rater.where(_rows_of(rater, np.array(theirs.items)))
    winners = np.array([majority(votes) for _, votes in theirs.votes()], dtype=object)
    decided = np.array([winner is not None for winner in winners])

    _, item, count = np.unique(people.item, return_inverse=True, return_counts=True)
    shared = people.where(count[item] > 1)
    # A row for each person's label. Those of one task stay a cluster, so none adds precision.
    one_by_one = _paired(rater.where(_rows_of(rater, shared.item)), shared.value, outcome)
    return {
        "reason": None,
        "n_items": theirs.n_items,
        "n_tied": int(np.count_nonzero(~decided)),
        "n_shared_items": theirs.n_shared_items,
        "prevalence": prevalence(same_items.ratings(outcome), outcome),
        "people_prevalence": prevalence(theirs, outcome),
        "with_majority": _paired(same_items.where(decided), winners[decided], outcome),
        "with_one_person": one_by_one,
        "among_people": measure(shared.ratings(outcome), outcome),
    }


def _rows_of(sorted_by_item: Column, items: Codes) -> Codes:
    return np.searchsorted(sorted_by_item.item, items)


def _paired(first: Column, second: Any, outcome: Outcome) -> dict[str, Any]:
    """Two raters, who gave each row the value in `first` and the one in `second`."""
    ratings = Ratings.from_columns(
        np.tile(np.arange(len(first)), 2),
        np.repeat([0, 1], len(first)),
        np.concatenate([first.value, second]),
        categories=outcome.categories,
        clusters=np.tile(first.task, 2),
    )
    return {"n_pairs": len(first), "coefficients": measure(ratings, outcome)["coefficients"]}
