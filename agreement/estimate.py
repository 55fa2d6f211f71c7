"""A coefficient with its standard error and 95% interval, or the reason why there is none."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from agreement.ratings import Codes, Floats
from agreement.shares import score_interval


@dataclass(frozen=True)
class Result:
    """A result whose fields are plain values or other results."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Estimate(Result):
    """`reason` says why `value` is None, or why a value has no standard error and interval."""

    name: str
    value: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None


@dataclass(frozen=True, eq=False)
class Linearised:
    """A coefficient of the form 1 - observed / expected, both disagreements from 0 to 1.

    `influence` is each row's part in the coefficient's error, and `cluster` is that row's cluster.
    `published` takes its place in the standard error that is reported, where the usual formula
    differs from the one that the interval needs.
    """

    observed: float
    expected: float
    influence: Floats
    cluster: Codes
    published: Floats | None = None

    def estimate(self, name: str, n_units: int, unseen: float = 0.0, n_rare: int = 0) -> Estimate:
        """`n_units` counts the clusters that hold an item with two labels or more.

        The interval's lower end also allows for an error of `unseen`, which the sample can't show.
        Its upper end allows for how little `n_rare` labels can show of agreement on them.
        """
        observed = min(max(self.observed, 0.0), 1.0)  # rounding can step outside
        value = 1 - observed / self.expected
        if n_units < 2:
            reason = "An interval needs shared items from two tasks or more."
            return Estimate(name, value, reason=reason)
        se = self._error(self.influence)
        least, most = wilson(observed, se * self.expected, n_units)
        if unseen:
            most = max(most, wilson(observed, math.hypot(se, unseen) * self.expected, n_units)[1])
        low, high = 1 - most / self.expected, 1 - least / self.expected
        if n_rare:
            matched = max(value, 0.0)  # about the share of the rare labels that have a partner
            reached = float(score_interval(matched, 1.96**2 / (n_rare / 2))[1])
            high = max(high, value - matched + reached)
        se = se if self.published is None else self._error(self.published)
        return Estimate(name, value, se, max(low, -1.0) if value >= -1 else low, high)

    def _error(self, influence: Floats) -> float:
        n = np.count_nonzero(np.bincount(self.cluster))
        se = math.sqrt(n / (n - 1) * np.square(np.bincount(self.cluster, influence)).sum())
        return se if se > 1e-12 else 0.0


def mean_share(name: str, shares: Floats, cluster: Codes, if_empty: str) -> Estimate:
    """The mean of values from 0 to 1, with the rows of a cluster as one sampling unit."""
    if not len(shares):
        return Estimate(name, reason=if_empty)
    mean, n_units = float(shares.mean()), int(np.count_nonzero(np.bincount(cluster)))
    return Linearised(1 - mean, 1.0, (shares - mean) / len(shares), cluster).estimate(name, n_units)


def defined(value: float) -> float | None:
    """A plain number, or None for NaN."""
    return None if math.isnan(value) else float(value)


def wilson(share: float, se: float, n_units: int) -> tuple[float, float]:
    """Wilson's interval for a share, at the sample size that would give this standard error.

    share ± t × se misses too often where disagreements are few, and has no width where there
    are none. In large samples the two are the same.
    """
    variance = share * (1 - share)
    size = variance / se**2 if se > 0 and variance > 1e-12 else n_units
    low, high = score_interval(share, float(stdtrit(n_units - 1, 0.975)) ** 2 / size)
    return float(low), float(high)
