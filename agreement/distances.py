"""How far apart two labels are, from 0 (the same) to 1 (the ends of the scale).

Every coefficient needs the same sum: for each row, the distances from its label to the labels of
all rows in its group (an item, a pair of raters, everything). It is found without listing pairs.
"""

from dataclasses import dataclass

import numpy as np

from agreement import LEVELS
from agreement.ratings import Codes, Floats, Ratings, is_number
from tabular.errors import InputError, did_you_mean

MOST_RATIO_VALUES = 10_000


@dataclass(frozen=True)
class Nominal:
    """Different labels are 1 apart."""

    n_categories: int

    def between(self, a: Codes, b: Codes) -> Floats:
        return np.asarray(a != b, dtype=np.float64)

    def totals(self, group: Codes, a: Codes, b: Codes, weight: Floats) -> Floats:
        """For each row j, the sum over rows k of its group of weight[k] × distance(a[j], b[k])."""
        cell_a, cell_b = group * self.n_categories + a, group * self.n_categories + b
        size = (int(group.max()) + 1) * self.n_categories
        if size > 4 * len(group):  # most cells are empty: number only those that occur
            cells, index = np.unique(np.concatenate([cell_a, cell_b]), return_inverse=True)
            size, (cell_a, cell_b) = len(cells), np.split(index, 2)
        same: Floats = np.bincount(cell_b, weight, size)[cell_a]
        return group_sums(group, weight) - same


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Labels are as far apart as the squared difference of their places on a line."""

    place: Floats

    def between(self, a: Codes, b: Codes) -> Floats:
        return np.square(self.place[a] - self.place[b])

    def totals(self, group: Codes, a: Codes, b: Codes, weight: Floats) -> Floats:
        mass = group_sums(group, weight)
        mean = group_sums(group, weight * self.place[b]) / mass
        spread = group_sums(group, weight * np.square(self.place[b] - mean))
        return spread + mass * np.square(self.place[a] - mean)


Distance = Nominal | Quadratic


def group_sums(group: Codes, values: Floats) -> Floats:
    """For each row, the sum of `values` over its group."""
    return np.asarray(np.bincount(group, values)[group], dtype=np.float64)


def ratio_totals(group: Codes, label: Codes, values: Floats) -> Floats:
    """For each row, the sum of ((x - y) / (x + y))² from its value x to each y of its group."""
    cells, index, count = np.unique(
        group * len(values) + label, return_inverse=True, return_counts=True
    )
    owner, value = cells // len(values), values[cells % len(values)]
    end = np.searchsorted(owner, owner, side="right")
    totals = np.zeros(len(cells))
    # This distance has no closed sum, so each cell meets the one 1, 2, 3… places after it.
    left, step = np.arange(len(cells)), 1
    while (left := left[left + step < end[left]]).size:
        right = left + step
        distance = np.square((value[left] - value[right]) / (value[left] + value[right]))
        totals[left] += distance * count[right]
        totals[right] += distance * count[left]
        step += 1
    return totals[index]


def weights_for(ratings: Ratings, level: str) -> Distance:
    """The distance that weights Cohen's κ and Gwet's coefficient, if the labels suit the level."""
    categories = ratings.categories
    if level not in LEVELS:
        raise InputError(f"“{level}” is not a level. {did_you_mean(level, LEVELS)}")
    if level == "nominal":
        return Nominal(len(categories))
    if level == "ordinal":
        if not ratings.ordered:
            raise InputError(
                f"The order of labels such as “{_first_word(ratings)}” is unknown. "
                "At the ordinal level, give the categories from lowest to highest."
            )
        return Quadratic(np.linspace(0, 1, len(categories)))
    if not all(map(is_number, categories)):
        raise InputError(f"The {level} level needs numbers, but has “{_first_word(ratings)}”.")
    if level == "ratio" and min(categories, default=0) < 0:
        raise InputError(f"The ratio level needs numbers from 0 up, but has {min(categories)}.")
    if level == "ratio" and len(categories) > MOST_RATIO_VALUES:
        raise InputError(
            f"The ratio level takes up to {MOST_RATIO_VALUES:,} different values, and these "
            f"labels have {len(categories):,}. Round them, or use the interval level."
        )
    place = np.array(categories, dtype=np.float64)
    return Quadratic((place - place.min()) / np.ptp(place) if len(place) > 1 else place)


def _first_word(ratings: Ratings) -> object:
    return next(category for category in ratings.categories if not is_number(category))
