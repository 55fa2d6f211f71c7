"""Cohen's κ for each pair of raters who labelled the same items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from agreement.distances import weights_for
from agreement.measures import ONE_LABEL
from agreement.ratings import Codes, Floats, Ratings


@dataclass(frozen=True, eq=False)
class Pairs:
    """One entry a pair in each array, those with the most shared items first.

    `first` and `second` are positions in `raters`. `kappa` is NaN where it is undefined.
    """

    raters: list[Any]
    first: Codes
    second: Codes
    n_shared: Codes
    percent: Floats
    kappa: Floats
    min_shared: int

    def __len__(self) -> int:
        return len(self.kappa)

    def largest(self, n: int | None = None) -> list[dict[str, Any]]:
        """The n pairs with the most shared items, or all, as plain values."""
        return [
            {
                "raters": [self.raters[self.first[index]], self.raters[self.second[index]]],
                "n_shared": int(self.n_shared[index]),
                "percent": float(self.percent[index]),
                "kappa": None if np.isnan(kappa) else float(kappa),
                "reason": ONE_LABEL if np.isnan(kappa) else None,
            }
            for index, kappa in enumerate(self.kappa[:n])
        ]

    def summary(self) -> dict[str, Any]:
        """The mean and range of κ over the pairs where it is defined, as plain values."""
        defined = self.kappa[~np.isnan(self.kappa)]
        reason = ONE_LABEL if len(self) else f"No two raters share {self.min_shared} items or more."
        return {
            "n_pairs": len(self),
            "n_defined": defined.size,
            "min_shared": self.min_shared,
            "mean": float(defined.mean()) if defined.size else None,
            "min": float(defined.min()) if defined.size else None,
            "max": float(defined.max()) if defined.size else None,
            "reason": None if defined.size else reason,
        }


def pairwise_kappa(ratings: Ratings, level: str = "nominal", min_shared: int = 10) -> Pairs:
    """κ, weighted as in `coefficients`, for the pairs that share at least `min_shared` items."""
    distance = weights_for(ratings, level)
    pair, a, b, count = _confusion_cells(ratings)
    pairs, group = np.unique(pair, return_inverse=True)
    n = np.bincount(group, count)
    percent = np.bincount(group, count * (a == b)) / n
    kappa = np.full(len(pairs), np.nan)
    if len(pairs):
        observed = np.bincount(group, count * distance.between(a, b))
        expected = np.bincount(group, count * distance.totals(group, a, b, count)) / n
        # Decided on counts, since rounding can leave `expected` a little above 0.
        varied = (np.bincount(group) > 1) | (percent < 1)
        kappa[varied] = 1 - observed[varied] / expected[varied]
    order = np.argsort(-n, kind="stable")[: np.count_nonzero(n >= min_shared)]
    first, second = np.divmod(pairs[order], ratings.n_raters)
    n_shared = n[order].astype(np.intp)
    return Pairs(ratings.raters, first, second, n_shared, percent[order], kappa[order], min_shared)


def _confusion_cells(ratings: Ratings) -> tuple[Codes, Codes, Codes, Floats]:
    """The filled cells of every pair's confusion matrix: pair, its two labels, and their count."""
    q = len(ratings.categories)
    choices, choice = np.unique(ratings.rater * q + ratings.label, return_inverse=True)
    made = sparse.csr_array(
        (np.ones(ratings.n_labels), (ratings.item, choice)), shape=(ratings.n_items, len(choices))
    )
    together = sparse.triu(made.T @ made, k=1, format="coo")
    first, a = np.divmod(choices[together.row], q)
    second, b = np.divmod(choices[together.col], q)
    return first * ratings.n_raters + second, a, b, together.data
