"""Two measures of the same messages: their correlation, and the quadrants. NaN is no value."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from reception.ponos import Array, Z


def correlations(x: Array, y: Array) -> dict[str, Any]:
    """Over the `n` messages that have both: `spearman` and `pearson`, with Fisher-z intervals."""
    both = ~np.isnan(x + y)
    x, y = x[both], y[both]
    return {"n": len(x), "spearman": _pearson(_ranks(x), _ranks(y)), "pearson": _pearson(x, y)}


@dataclass(frozen=True)
class Split:
    """`high` marks the top of an axis, and `lowest` as large a share at its other end."""

    threshold: float
    n_tied: int
    high: Array
    lowest: Array

    @classmethod
    def at(cls, values: Array, quantile: float, *, ties_high: bool = False) -> "Split":
        """Equal values are never parted, so the share that is high can be far from the aim."""
        bottom, threshold = np.quantile(values, [1 - quantile, quantile])
        high = values >= threshold if ties_high else values > threshold
        n_tied = int((values == threshold).sum())
        return cls(float(threshold), n_tied, high, (values <= bottom) & ~high)


def quadrants(reception: Split, text: Split) -> dict[str, Array]:
    """The four quadrants, then the far corners of the two in which the axes disagree."""
    return {
        "both": reception.high & text.high,
        "reception-only": reception.high & ~text.high,
        "text-only": ~reception.high & text.high,
        "neither": ~reception.high & ~text.high,
        "unflagged": reception.high & text.lowest,
        "well-received": text.high & reception.lowest,
    }


def _ranks(values: Array) -> Array:
    """Equal values share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (np.cumsum(counts) - (counts - 1) / 2)[codes]
    return ranks


def _pearson(x: Array, y: Array) -> dict[str, Any]:
    estimate: dict[str, Any] = dict.fromkeys(["value", "low", "high", "reason"])
    if len(x) < 3:
        return estimate | {"reason": "Fewer than 3 messages have both values."}
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return estimate | {"reason": "One of the two is the same for every message."}
    r = estimate["value"] = float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1])
    if len(x) == 3 or abs(r) > 1 - 1e-12:
        return estimate | {"reason": "An interval needs 4 messages or more, not all on one line."}
    z, reach = math.atanh(r), Z / math.sqrt(len(x) - 3)
    return estimate | {"low": math.tanh(z - reach), "high": math.tanh(z + reach)}
