"""Krippendorff's α (Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability")."""

import numpy as np

from agreement.distances import Distance, Quadratic, group_sums, ratio_totals
from agreement.estimate import Linearised
from agreement.ratings import Codes, Floats, Ratings


def krippendorff_alpha(ratings: Ratings, level: str, distance: Distance) -> Linearised:
    """α on the items with two labels or more."""
    size = np.bincount(ratings.item)[ratings.item]
    shared = size > 1
    item, label, size = ratings.item[shared], ratings.label[shared], size[shared]
    n, groups = len(label), (item, np.zeros_like(item))

    if level == "ordinal":
        count = np.bincount(label)
        distance = Quadratic((np.cumsum(count) - count / 2) / n)
    if level == "ratio":
        values = np.array(ratings.categories, dtype=np.float64)
        within, overall = (ratio_totals(group, label, values) for group in groups)
    else:
        within, overall = (distance.totals(group, label, label, np.ones(n)) for group in groups)

    within = within / (size - 1)
    ratio = within.sum() / overall.sum()
    change = within - 2 * ratio * overall + within.mean()
    if level == "ordinal" and isinstance(distance, Quadratic):
        change += _change_through_ranks(item, label, size, distance.place[label], ratio)
    expected = float(overall.sum()) / (n * (n - 1))
    influence = -change / (n * expected)
    return Linearised(float(within.mean()), expected, influence, ratings.cluster[shared])


def _change_through_ranks(
    item: Codes, label: Codes, size: Codes, rank: Floats, ratio: float
) -> Floats:
    """Ordinal distances come from the sample too: each label lifts the ranks of those above it."""
    n = len(label)
    within = (size * rank - group_sums(item, rank)) / (size - 1)
    slope = 4 * np.bincount(label, within - ratio * n * (rank - rank.mean()))
    lifted = slope.sum() - np.cumsum(slope) + slope / 2
    return np.asarray(lifted[label] / n, dtype=np.float64)
