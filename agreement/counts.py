"""Sparse tables of counts."""

from typing import Any

import numpy as np
from scipy import sparse

from agreement.ratings import Codes, Floats, Ratings


def tally(row: Codes, column: Codes, shape: tuple[int, int], weight: Floats | None = None) -> Any:
    """A sparse array with the number of each pair of codes, or the sum of their weights."""
    weight = np.ones(len(row)) if weight is None else weight
    return sparse.csr_array((weight, (row, column)), shape=shape)


def vote_table(ratings: Ratings) -> Any:
    """Items × categories: how often each item got each label."""
    return tally(ratings.item, ratings.label, (ratings.n_items, len(ratings.categories)))
