"""Precision, recall and F1 of one rater, such as a model, on one class."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement.estimate import Estimate, Result, mean_share
from agreement.ratings import Codes, encode
from tabular.errors import InputError


@dataclass(frozen=True)
class Classification(Result):
    """`n_missing` counts the items left out for lack of a reference or a predicted label.

    `accuracy` is the share of equal labels over all classes. The rest is about `positive`.
    """

    positive: Any
    n_items: int
    n_missing: int
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    accuracy: Estimate


def classification(
    reference: Iterable[Any],
    predicted: Iterable[Any],
    positive: Any,
    *,
    clusters: Iterable[Any] | None = None,
) -> Classification:
    """Score `predicted` against `reference`: columns with a row an item, None where one is missing.

    `clusters` names each item's task, whose items are one sampling unit. The intervals are
    Wilson's, at the sample size that gives the clustered standard error. They take the reference
    labels as right.
    """
    reference, predicted = list(reference), list(predicted)
    cluster = item_clusters(clusters, len(reference), len(predicted))
    codes, values = encode([positive, *reference, *predicted])
    if codes[0] < 0:
        raise InputError("Choose the class to score.")
    true, said = np.split(codes[1:], 2)
    known = (true >= 0) & (said >= 0)
    true, said, cluster = true[known], said[known], cluster[known]
    is_positive, called = true == 0, said == 0
    hit = is_positive & called

    def hits_among(name: str, rows: NDArray[np.bool_], if_empty: str) -> Estimate:
        return mean_share(name, hit[rows] * 1.0, cluster[rows], if_empty)

    return Classification(
        positive=values[0],
        n_items=len(true),
        n_missing=len(known) - len(true),
        true_positives=int(hit.sum()),
        false_positives=int((called & ~hit).sum()),
        false_negatives=int((is_positive & ~hit).sum()),
        true_negatives=int((~is_positive & ~called).sum()),
        precision=hits_among("Precision", called, "No item was predicted to be in this class."),
        recall=hits_among("Recall", is_positive, "The reference has no item in this class."),
        f1=_f1(hits_among("F1", is_positive | called, "Neither side has an item in this class.")),
        accuracy=mean_share("Accuracy", (true == said) * 1.0, cluster, "No item has both labels."),
    )


def item_clusters(clusters: Iterable[Any] | None, *lengths: int) -> Codes:
    """Codes for the tasks of columns that have a row an item and must be equally long."""
    cluster = np.arange(lengths[0]) if clusters is None else encode(clusters)[0]
    if {*lengths} != {len(cluster)}:
        raise InputError("The columns differ in length.")
    if (cluster < 0).any():
        raise InputError(f"The item at position {cluster.argmin()} has no cluster.")
    return cluster


def _f1(jaccard: Estimate) -> Estimate:
    """F1 is 2J / (1 + J), where J is the share of hits among hits, misses and false alarms."""
    if (share := jaccard.value) is None:
        return jaccard
    value, low, high = (
        None if j is None else 2 * j / (1 + j) for j in (share, jaccard.low, jaccard.high)
    )
    se = None if jaccard.se is None else 2 * jaccard.se / (1 + share) ** 2
    return replace(jaccard, value=value, se=se, low=low, high=high)
