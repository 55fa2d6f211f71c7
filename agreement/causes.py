"""Which criterion is behind each disagreement on a label that is worked out from several."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from agreement.counts import tally
from agreement.distances import weights_for
from agreement.estimate import Estimate, Linearised
from agreement.measures import item_disagreement
from agreement.ratings import Codes, Floats, Ratings, encode

Profile = tuple[Any, ...]

PAIRS_AT_ONCE = 500_000
NO_DISAGREEMENT = "No two raters disagree on the label."


@dataclass(frozen=True, eq=False)
class Causes:
    """Each array counts, for every item, pairs of raters who disagree on its label.

    A criterion *causes* a disagreement if giving one of the two the other's answer on that
    criterion alone makes their labels equal. `caused` has a row for each criterion, and `alone`
    has the part of it that no other criterion causes too. None causes those in `several`.
    """

    disagreeing: Floats
    caused: Floats
    alone: Floats
    several: Floats
    size: Codes
    cluster: Codes

    def share(self, pairs: Floats) -> Estimate:
        """Of all disagreements. As in percent agreement, an item's pairs together weigh 1, so an
        item with hundreds of raters does not swamp the rest."""
        name, rows = "Share of disagreements", self.disagreeing > 0
        if not rows.any():
            return Estimate(name, reason=NO_DISAGREEMENT)
        weight = 1 / (self.size * (self.size - 1.0))[rows]
        part, whole = weight * pairs[rows], weight * self.disagreeing[rows]
        share, cluster = float(part.sum() / whole.sum()), self.cluster[rows]
        influence = (part - share * whole) / whole.sum()
        return Linearised(1 - share, 1.0, influence, cluster).estimate(name, len(set(cluster)))


def causes(ratings: Ratings, label_of: Callable[[Profile], Hashable]) -> Causes:
    """Each of the ratings' labels is a tuple, with a rater's answer on every criterion.
    `label_of` works out the label from such a tuple."""
    profiles, label_of = ratings.categories, cache(label_of)
    n_profiles, n = len(profiles), len(profiles[0]) if profiles else 0
    label = encode([(label_of(profile),) for profile in profiles])[0]

    def settles(a: Profile, b: Profile, i: int) -> bool:
        return label_of((*a[:i], b[i], *a[i + 1 :])) == label_of(b)

    @cache
    def columns(pair: int) -> list[int]:
        """Where a pair counts: under its causes, as a sole cause or as several, and in the sum."""
        a, b = profiles[pair // n_profiles], profiles[pair % n_profiles]
        found = [i for i in range(n) if a[i] != b[i] and (settles(a, b, i) or settles(b, a, i))]
        also = [2 * n] if not found else [n + found[0]] if len(found) == 1 else []
        return [*found, *also, 2 * n + 1]

    cells, counts = np.unique(ratings.item * n_profiles + ratings.label, return_counts=True)
    item, profile = np.divmod(cells, max(n_profiles, 1))
    totals = np.zeros((ratings.n_items, 2 * n + 2))
    for first, second in _pairs_within(item):
        differing = label[profile[first]] != label[profile[second]]
        first, second = first[differing], second[differing]
        pairs, which = np.unique(profile[first] * n_profiles + profile[second], return_inverse=True)
        places = [(i, j) for i, pair in enumerate(pairs.tolist()) for j in columns(pair)]
        row, column = np.array(places, dtype=np.intp).reshape(-1, 2).T
        weight = counts[first] * counts[second].astype(np.float64)
        met = tally(item[first], which, (ratings.n_items, len(pairs)), weight)
        totals += (met @ tally(row, column, (len(pairs), 2 * n + 2))).toarray()
    size, parts, cluster = np.bincount(ratings.item), totals.T, ratings.item_cluster
    return Causes(parts[-1], parts[:n], parts[n:-2], parts[-2], size, cluster)


def most_contested(ratings: Ratings, level: str = "nominal") -> list[Any]:
    """The items on which raters differ, by the mean distance between two labels drawn with
    replacement. So one against one ranks with four against four, and then more raters go first."""
    if not ratings.n_labels:
        return []
    size = np.bincount(ratings.item)
    spread = (item_disagreement(ratings, weights_for(ratings, level)) * (1 - 1 / size)).round(12)
    split = np.bincount(
        ratings.item[1:], (np.diff(ratings.item) == 0) & (np.diff(ratings.label) != 0), len(size)
    )
    return [ratings.items[i] for i in np.lexsort((-size, -spread)).tolist() if split[i]]


def _pairs_within(group: Codes) -> Iterator[tuple[Codes, Codes]]:
    """Every two positions that share a group, in batches. The groups are sorted."""
    rows = np.arange(len(group))
    later = np.searchsorted(group, group, side="right") - rows - 1
    batch = np.cumsum(later) // PAIRS_AT_ONCE
    for some in np.split(rows, np.flatnonzero(np.diff(batch)) + 1):
        first = np.repeat(some, later[some])
        yield first, first + 1 + np.arange(len(first)) - np.searchsorted(first, first)
