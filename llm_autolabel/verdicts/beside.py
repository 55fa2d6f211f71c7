"""A model's agreement with one person, beside one person's with another, on the same items."""

from typing import Any

import numpy as np

from agreement.measures import coefficient
from criteria import Outcome
from reports.against_people import on_items_of, paired, shared
from reports.columns import Column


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
