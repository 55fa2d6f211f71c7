"""Mean errors with intervals, from resampling whole posts."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import t

from reception.ponos import Array

RESAMPLES = 2000


class Resampling:
    """Messages under one post are alike, so posts are drawn. Every figure gets the same draws."""

    def __init__(self, posts: Sequence[str], seed: int) -> None:
        _, self.post, self.sizes = np.unique(posts, return_inverse=True, return_counts=True)
        n = len(self.sizes)
        self.draws = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), RESAMPLES)
        # Percentiles cover too little with few posts. Student's t, and n - 1, make up for it.
        self.reach = t.ppf(0.975, n - 1) * np.sqrt(n / (n - 1))

    def mean(self, values: Array, least: float = -1) -> dict[str, float]:
        """Over the messages, with its 95% interval."""
        means = self.draws @ np.bincount(self.post, values) / (self.draws @ self.sizes)
        value, margin = float(values.mean()), float(self.reach * means.std())
        return {"value": value, "low": max(value - margin, least), "high": min(value + margin, 1)}

    def errors(self, truth: Array, estimates: Array, mean: float) -> dict[str, dict[str, float]]:
        """MSE and MAE, and by how much each exceeds that of always predicting `mean`."""
        found = {}
        for name, power in (("mse", 2), ("mae", 1)):
            own, baseline = (np.abs(each - truth) ** power for each in (estimates, mean))
            found[name] = self.mean(own, least=0)
            found[f"{name}_difference"] = self.mean(own - baseline)
        return found
