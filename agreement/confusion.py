"""Which labels raters confuse, and the items behind each cell."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from agreement.counts import tally
from agreement.estimate import Result
from agreement.ratings import Ratings, positions_in
from tabular.errors import InputError

MOST_CATEGORIES = 101


@dataclass(frozen=True)
class Confusion(Result):
    """`counts[k][l]`: how often the label `categories[k]` (the row) met `categories[l]`.

    A label that meets m others adds 1/m for each, so a row sums to the labels in it, and an item
    with hundreds of raters does not swamp the rest. For a pair, these are plain counts.
    `item_counts[k][l]` is the number of items with such a meeting, which `items_in_cell` lists.
    """

    categories: list[Any]
    counts: list[list[float]]
    item_counts: list[list[int]]
    n_items: int
    reason: str | None = None


def confusion(ratings: Ratings, rater: Any = None, other: Any = None) -> Confusion:
    """The confusion matrix of `rater` (rows) against `other`, or else against everyone else.

    With neither, it is that of all pairs in the group, and symmetric: Krippendorff's coincidences.
    """
    if (q := len(ratings.categories)) > MOST_CATEGORIES:
        reason = f"A table takes up to {MOST_CATEGORIES} different labels, and there are {q:,}."
        return Confusion([], [], [], 0, reason)
    in_rows, in_columns = _sides(ratings, rater, other)
    a, b = (
        tally(ratings.item[side], ratings.label[side], (ratings.n_items, q))
        for side in (in_rows, in_columns)
    )
    everyone = rater is None  # then a label is on both sides, and must not meet itself
    met = b.sum(axis=1) - everyone
    n_items = int(np.count_nonzero((met > 0) & (a.sum(axis=1) > 0)))
    if not n_items:
        return Confusion([], [], [], 0, "They have not labelled any item in common.")
    part = (met > 0) / np.maximum(met, 1)
    counts = (a.T @ sparse.diags_array(part) @ b).toarray()
    item_counts = (a.sign().T @ b.sign()).toarray()
    if everyone:
        np.fill_diagonal(counts, part @ (a * a - a))
        np.fill_diagonal(item_counts, (a > 1).sum(axis=0))
    return Confusion(ratings.categories, counts.tolist(), item_counts.astype(int).tolist(), n_items)


def items_in_cell(
    ratings: Ratings, row: Any, column: Any, rater: Any = None, other: Any = None
) -> list[Any]:
    """The ids of the items behind the cell of two labels in `confusion(ratings, rater, other)`."""
    codes = positions_in(ratings.categories, [row, column])
    a, b = (
        np.bincount(ratings.item[side & (ratings.label == code)], minlength=ratings.n_items)
        for side, code in zip(_sides(ratings, rater, other), codes, strict=True)
    )
    itself = rater is None and row == column
    return [ratings.items[index] for index in np.flatnonzero(a * (b - itself) > 0).tolist()]


def _sides(ratings: Ratings, rater: Any, other: Any) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    if other is not None and rater in (None, other):
        raise InputError("A pair is two different raters.")
    if rater is None:
        everyone = np.ones(ratings.n_labels, dtype=np.bool_)
        return everyone, everyone
    own = ratings.rows_of(rater)
    return own, ~own if other is None else ratings.rows_of(other)
