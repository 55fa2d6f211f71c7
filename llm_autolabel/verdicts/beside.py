"""A model's agreement with one person, beside one person's with another, on the same items."""

from typing import Any

import numpy as np

from agreement.measures import coefficient
from criteria import Outcome
from reports.against_people import paired
from reports.columns import Column


def on_items_of(voice: Column, others: Column) -> Column:
    return others.where(np.isin(others.item, voice.item))


def shared(people: Column) -> Column:
    """Their labels on the items that have several."""
    _, item, n = np.unique(people.item, return_inverse=True, return_counts=True)
    return people.where(n[item] > 1)


def beside(voice: Column, people: Column, outcome: Outcome, key: str) -> dict[str, Any]:
    """`among_people` is None where no item has two of them, as in a gold set."""
    people = on_items_of(voice, people)
    among = None
    if len(several := shared(people)):
        people = several
        among = coefficient(people.ratings(outcome), key, outcome.level).as_dict()
    return {
        "n_items": len(np.unique(people.item)),
        "with_one": coefficient(paired(voice, people, outcome), key, outcome.level).as_dict(),
        "among_people": among,
    }
