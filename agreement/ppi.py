"""A prevalence from a model's labels, corrected by people's labels on a random sample.

This is PPI++ (Angelopoulos, Duchi and Zrnic 2023), with the items of a task as one sampling unit.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement.classification import item_clusters
from agreement.estimate import Estimate, Result, mean_share, wilson
from agreement.ratings import Codes, Floats
from tabular.errors import InputError

FEWEST_TASKS = 10
NAME = "Prediction-powered"


@dataclass(frozen=True)
class Prevalence(Result):
    """`ppi` uses both kinds of label, `humans_only` the people's, and `raw` the model's.

    `raw` has no interval, since its error is mostly the model's bias. `weight` is λ, from 0 (the
    model adds nothing) to 1. `n_both` items have both labels, and `n_model_only` the model's alone.
    """

    ppi: Estimate
    humans_only: Estimate
    raw: Estimate
    weight: float | None
    n_both: int
    n_model_only: int


def prevalence(
    human: Iterable[float | None],
    model: Iterable[float | None],
    *,
    clusters: Iterable[Any] | None = None,
) -> Prevalence:
    """The columns have a row an item: 1 where it is in the class, 0 where not, None for no label.

    Shares of votes and probabilities may stand for 0 and 1. The items with a human label must be
    a random sample of the rows, or the result is not valid. Rows without the model's label count
    for `humans_only` alone, so `ppi` is about the items that the model could label.
    """
    y, f = (np.array(list(column), dtype=np.float64) for column in (human, model))
    cluster = item_clusters(clusters, len(y), len(f))
    if any(((column < 0) | (column > 1)).any() for column in (y, f)):
        raise InputError("A prevalence needs labels from 0 to 1.")
    judged, predicted = ~np.isnan(y), ~np.isnan(f)
    both, rest = judged & predicted, predicted & ~judged
    n, more = int(both.sum()), int(rest.sum())
    humans = mean_share("People only", y[judged], cluster[judged], "No item has a person's label.")
    raw = Estimate("Model only", reason="No item has the model's label.")
    if predicted.any():
        reason = "The model's own rate has no interval, since it may be biased."
        raw = Estimate(raw.name, float(f[predicted].mean()), reason=reason)
    n_tasks = len(np.unique(cluster[both]))
    if n_tasks < FEWEST_TASKS:
        reason = (
            f"This needs both kinds of label on {FEWEST_TASKS} tasks or more, and has {n_tasks}."
        )
        return Prevalence(Estimate(NAME, reason=reason), humans, raw, None, n, more)

    weight = 0.0
    if len(np.unique(cluster[rest])) > 1 and np.ptp(f[predicted]) > 0:
        covariance = np.cov(y[both], f[both])[0, 1]
        weight = float(np.clip(covariance / ((1 + n / more) * f[predicted].var(ddof=1)), 0, 1))
    residual = y[both] - weight * f[both]
    value, parts = float(residual.mean()), _parts(residual, cluster[both], len(y))
    if weight:
        value += weight * float(f[rest].mean())
        parts += weight * _parts(f[rest], cluster[rest], len(y))
    value, se = min(max(value, 0.0), 1.0), math.sqrt(parts @ parts)
    # A small sample often holds none of a good model's errors, and would make it look perfect.
    # So the interval allows for one unseen error each way.
    low, high = wilson(value, math.sqrt(se**2 + 2 * (weight / n) ** 2), n_tasks)
    return Prevalence(Estimate(NAME, value, se, low, high), humans, raw, weight, n, more)


def _parts(values: Floats, cluster: Codes, size: int) -> Floats:
    """Each task's part in the error of a mean, such that their squares sum to its variance."""
    n = len(np.unique(cluster))
    sums = np.bincount(cluster, values - values.mean(), size)
    return np.asarray(sums * math.sqrt(n / (n - 1)) / len(values), dtype=np.float64)
