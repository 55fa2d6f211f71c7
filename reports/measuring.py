"""The figures of one group of raters on one outcome, as plain values."""

from typing import Any

import numpy as np

from agreement import Estimate, Pairs, Ratings, pairwise_kappa
from agreement.measures import summarise
from agreement.ratings import Floats
from criteria import Outcome
from reports.columns import Labels
from reports.sources import Source

MIN_SHARED = 10
NO_CATEGORIES = "Gwet's coefficient needs a fixed list of values, and this outcome has none."


def measure(ratings: Ratings, outcome: Outcome) -> dict[str, Any]:
    """As `rubricate agreement --json`. Where Cohen's κ needs pairs of raters, `pairs` has them."""
    figures = summarise(ratings, outcome.level)
    figures["categories"] = outcome.categories
    if outcome.categories is None:
        name = figures["coefficients"]["gwet_ac1"]["name"]
        figures["coefficients"]["gwet_ac1"] = Estimate(name, reason=NO_CATEGORIES).as_dict()
    crowd = ratings.n_raters > 2 and ratings.n_shared_items > 0
    figures["pairs"] = pairs_of(ratings, outcome).summary() if crowd else None
    return figures


def pairs_of(ratings: Ratings, outcome: Outcome, min_shared: int = MIN_SHARED) -> Pairs:
    """The pairs that share ten items or, in a study too small for any, five."""
    level = outcome.level
    return pairwise_kappa(ratings, level, min_shared) or pairwise_kappa(
        ratings, level, min_shared=5
    )


def describe(source: Source, labels: Labels, name: str) -> dict[str, Any]:
    """All that a table says of a source's labels on an outcome."""
    outcome = source.outcomes[name]
    ratings = labels.column(name).ratings(outcome)
    return measure(ratings, outcome) | {
        "name": source.name,
        "kind": source.kind,
        "n_unanswered": len(labels) - ratings.n_labels,
        "prevalence": prevalence(ratings, outcome),
        "seconds": timing(labels.seconds),
    }


def prevalence(ratings: Ratings, outcome: Outcome) -> dict[str, Any]:
    """Each category's share of the labels or, for an open number, their mean."""
    counts = np.bincount(ratings.label, minlength=len(ratings.categories))
    if not ratings.n_labels:
        return {"shares": [], "mean": None}
    if outcome.categories is None:
        return {"shares": [], "mean": float(np.average(ratings.categories, weights=counts))}
    shares = [
        {"value": value, "label": outcome.labels[value], "n": n, "share": n / ratings.n_labels}
        for value, n in zip(outcome.categories, counts.tolist(), strict=True)
    ]
    return {"shares": shares, "mean": None}


def timing(seconds: Floats) -> dict[str, Any] | None:
    """Of the labels whose time was taken, if any."""
    if not (taken := seconds[~np.isnan(seconds)]).size:
        return None
    low, median, high = np.percentile(taken, [25, 50, 75]).tolist()
    return {"median": median, "quartiles": [low, high], "total": float(taken.sum())}
