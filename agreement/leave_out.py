"""A coefficient without each rater, or without each task, exactly and all at once.

Each coefficient is made of a few sums over items. Leaving something out changes only the items
that it touches, so the work grows with the labels, and not with raters × labels.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from agreement.counts import tally, vote_table
from agreement.distances import Distance, Nominal, group_sums, ratio_totals, weights_for
from agreement.measures import UNWEIGHTED, gwet_factor
from agreement.ratings import Codes, Floats, Ratings
from agreement.shares import divide
from tabular.errors import InputError

MOST_ORDINAL_VALUES = 1_000
BLOCK = 1_000_000


def without_raters(ratings: Ratings, key: str, level: str = "nominal") -> Floats:
    """The coefficient without each of `ratings.raters`; NaN where it is then undefined."""
    if key == "cohen_kappa":
        return np.full(ratings.n_raters, np.nan)
    return _Removal(ratings, ratings.rater, ratings.n_raters, whole_items=False).values(key, level)


def without_items(ratings: Ratings, key: str, level: str, unit: Codes) -> Floats:
    """The coefficient without each set of items. `unit` numbers each item's set, from 0."""
    removal = _Removal(ratings, unit[ratings.item], int(unit.max()) + 1, whole_items=True)
    return removal.values(key, level)


@dataclass(frozen=True, eq=False)
class _Removal:
    """Each row goes with its `unit`, which holds whole items, or at most one row of each."""

    ratings: Ratings
    unit: Codes
    n_units: int
    whole_items: bool

    def values(self, key: str, level: str) -> Floats:
        ratings = self.ratings
        distance = weights_for(ratings, level)
        if key in UNWEIGHTED:
            distance = Nominal(len(ratings.categories))
        needed = 1 if key == "percent" else 2
        if np.count_nonzero(self.count) < needed:
            return np.full(self.n_units, np.nan)
        if key == "krippendorff_alpha":
            ratio = self._ordinal_alpha() if level == "ordinal" else self._alpha(level, distance)
        elif key == "cohen_kappa":
            ratio = self._cohen(distance)
        else:
            ratio = self._gwet_form(key, distance)
        # Decided on counts, since rounding can leave an expected disagreement a little above 0.
        lost = self.lost.tocoo()
        gone = np.bincount(lost.row, lost.data == self.count[lost.col], self.n_units)
        return np.where(np.count_nonzero(self.count) - gone >= needed, 1 - ratio, np.nan)

    @cached_property
    def size(self) -> Codes:
        """For each row, the number of labels on its item."""
        return np.bincount(self.ratings.item)[self.ratings.item]

    @cached_property
    def count(self) -> Codes:
        """Each category's labels on the shared items."""
        ratings = self.ratings
        return np.bincount(ratings.label[self.size > 1], minlength=len(ratings.categories))

    @cached_property
    def leaving(self) -> tuple[Codes, Codes]:
        """The unit and label of all that leaves the shared items, with labels left on their own."""
        rows = np.flatnonzero(self.size > 1)
        unit, label = self.unit[rows], self.ratings.label[rows]
        if self.whole_items:
            return unit, label
        pairs = np.flatnonzero(self.size == 2).reshape(-1, 2)
        partner = self.ratings.label[pairs[:, ::-1].ravel()]
        return np.concatenate([unit, self.unit[pairs.ravel()]]), np.concatenate([label, partner])

    @cached_property
    def lost(self) -> Any:
        return tally(*self.leaving, (self.n_units, len(self.count)))

    def _by_unit(self, values: Any, rows: Any = slice(None)) -> Floats:
        return np.asarray(np.bincount(self.unit[rows], values, self.n_units), dtype=np.float64)

    def _change(self, before: Any, after: Any, size: Codes) -> Any:
        """Each row's part in the change of a sum over items, given its item's term."""
        return -before / size if self.whole_items else after - before

    def _remaining(self, before: Floats | NDArray[np.bool_], after: Any) -> Floats:
        """A sum over items without each unit, from each row's item's term with and without it."""
        change = self._change(before * 1.0, after, self.size)
        return np.asarray((before / self.size).sum() + self._by_unit(change))

    def _gwet_form(self, key: str, distance: Distance) -> Floats:
        item, label, m = self.ratings.item, self.ratings.label, self.size
        own = distance.totals(item, label, label, np.ones(len(m)))
        total = group_sums(item, own)
        after = (m > 2) * (total - 2 * own) / np.maximum((m - 1) * (m - 2), 1)
        differing = self._remaining(total / np.maximum(m * (m - 1), 1), after)
        observed = divide(differing, self._remaining(m > 1, m > 2).round())
        if key == "percent":
            return observed
        chance = self._chance_of_differing()
        if key == "gwet_ac1":
            chance = 1 - gwet_factor(len(self.count), distance) * chance
        return divide(observed, chance)

    def _chance_of_differing(self) -> Floats:
        ratings, m, q = self.ratings, self.size, len(self.count)
        mass = np.bincount(ratings.label, 1 / m, q)
        rest = np.maximum(m - 1, 1)
        shift = tally(
            self.unit, ratings.label, (self.n_units, q), -1 / (m if self.whole_items else rest)
        )
        if not self.whole_items:  # the item's other labels now weigh more
            shape = (self.n_units, ratings.n_items)
            shift += tally(self.unit, ratings.item, shape, 1 / rest - 1 / m) @ vote_table(ratings)
        squares = mass @ mass + 2 * (shift @ mass) + shift.power(2).sum(axis=1)
        return 1 - divide(squares, self._remaining(m > 0, m > 1).round() ** 2)

    def _alpha(self, level: str, distance: Distance) -> Floats:
        def totals(group: Codes, label: Codes) -> Floats:
            if level == "ratio":
                return ratio_totals(group, label, np.array(self.ratings.categories, np.float64))
            return distance.totals(group, label, label, np.ones(len(label)))

        item, label, m = self.ratings.item, self.ratings.label, self.size
        own = totals(item, label)
        within = self._remaining(*_alpha_terms(group_sums(item, own), own, m))
        shared = label[m > 1]
        to_all = np.zeros(len(self.count))
        to_all[shared] = totals(np.zeros_like(shared), shared)
        unit, lost = self.leaving
        change = np.bincount(unit, totals(unit, lost) - 2 * to_all[lost], self.n_units)
        n = len(shared) - np.bincount(unit, minlength=self.n_units)
        return divide(within * (n - 1), self.count @ to_all + change)

    def _ordinal_alpha(self) -> Floats:
        """The distances come from the ranks of what is left, so each unit has its own."""
        used = np.flatnonzero(self.count)
        if len(used) > MOST_ORDINAL_VALUES:
            raise InputError(
                f"At the ordinal level, this takes up to {MOST_ORDINAL_VALUES:,} different values, "
                f"and these labels have {len(used):,}. Round them, or use the interval level."
            )
        item, count, lost = self.ratings.item, self.count[used], self.lost[:, used]
        label, votes = np.searchsorted(used, self.ratings.label), vote_table(self.ratings)[:, used]
        size = np.bincount(item)
        weighted = sparse.diags_array((size > 1) / np.maximum(size - 1, 1)) @ votes
        form = np.diag(size @ weighted) - (votes.T @ weighted).toarray()

        order = np.flatnonzero(self.size > 1)
        order = order[np.argsort(self.unit[order], kind="stable")]
        sorted_unit = self.unit[order]
        work = len(used) + self._by_unit(np.diff(votes.indptr)[item])
        ends = np.flatnonzero(np.diff(np.cumsum(work) // BLOCK)) + 1
        ratios = []
        for units in np.split(np.arange(self.n_units), ends):
            rows = order[slice(*np.searchsorted(sorted_unit, [units[0], units[-1] + 1]))]
            unit, m = self.unit[rows] - units[0], self.size[rows]
            left = count - lost[units].toarray()
            n = left.sum(axis=1)
            rank = np.cumsum(left, axis=1) - left / 2 - n[:, None] / 2
            cells = votes[item[rows]].tocoo()
            apart = rank[unit[cells.row], cells.col] - rank[unit, label[rows]][cells.row]
            own: Any = np.bincount(cells.row, cells.data * apart**2, len(rows))
            total = 2 * (m * own - np.bincount(cells.row, cells.data * apart, len(rows)) ** 2)
            change = np.bincount(unit, self._change(*_alpha_terms(total, own, m), m), len(units))
            within = 2 * ((rank @ form) * rank).sum(axis=1) + change
            ratios.append(divide(within * (n - 1), 2 * n * (left * rank**2).sum(axis=1)))
        return np.concatenate(ratios)

    def _cohen(self, distance: Distance) -> Floats:
        rows = np.flatnonzero(np.diff(self.ratings.item) == 0)
        a, b, one = self.ratings.label[rows], self.ratings.label[rows + 1], np.ones(len(rows))
        apart, everything = distance.between(a, b), np.zeros_like(rows)
        both_ways = distance.totals(everything, a, b, one) + distance.totals(everything, b, a, one)
        inside = distance.totals(self.unit[rows], a, b, one)
        chance = both_ways.sum() / 2 + self._by_unit(inside - both_ways, rows)
        n = len(rows) - self._by_unit(one, rows)
        return divide((apart.sum() - self._by_unit(apart, rows)) * n, chance)


def _alpha_terms(total: Floats, own: Floats, size: Codes) -> tuple[Floats, Floats]:
    """An item's term in α's observed disagreement, with and without a row."""
    return total / np.maximum(size - 1, 1), (size > 2) * (total - 2 * own) / np.maximum(size - 2, 1)
