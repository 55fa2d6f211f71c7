"""The five coefficients of a report.

Fleiss' κ for unequal counts, AC1, AC2 and their linearised variances follow Gwet 2014,
"Handbook of Inter-Rater Reliability".
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from agreement import COEFFICIENTS
from agreement.alpha import krippendorff_alpha
from agreement.distances import Distance, Nominal, weights_for
from agreement.estimate import Estimate, Linearised
from agreement.ratings import Floats, Ratings
from tabular.errors import InputError, did_you_mean

UNWEIGHTED = ("percent", "fleiss_kappa")
BY_PREVALENCE = ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha")
NOTHING_SHARED = "No item has labels from two raters."
ONE_LABEL = (
    "Everyone gave one and the same label to the shared items, "
    "so agreement can't be told from chance."
)


def coefficients(
    ratings: Ratings, level: str = "nominal", keys: Iterable[str] = COEFFICIENTS
) -> dict[str, Estimate]:
    """Percent agreement, Cohen's κ, Fleiss' κ, Gwet's AC1 and Krippendorff's α.

    Above the nominal level, Cohen's κ and Gwet's coefficient (then AC2) take quadratic weights,
    and α takes the level's own distance. Percent agreement and Fleiss' κ are never weighted.
    """
    distance, exact = weights_for(ratings, level), Nominal(len(ratings.categories))
    weighted = level != "nominal"
    measures: dict[str, tuple[str, Callable[[], Linearised]]] = {
        "percent": ("Percent agreement", lambda: _percent(ratings, exact)),
        "cohen_kappa": (
            "Cohen's κ (quadratic weights)" if weighted else "Cohen's κ",
            lambda: _cohen_kappa(ratings, distance),
        ),
        "fleiss_kappa": (
            "Fleiss' κ (unweighted)" if weighted else "Fleiss' κ",
            lambda: _corrected(ratings, exact, _chance_of_differing(ratings)),
        ),
        "gwet_ac1": (
            "Gwet's AC2 (quadratic weights)" if weighted else "Gwet's AC1",
            lambda: _gwet_ac(ratings, distance),
        ),
        "krippendorff_alpha": (
            f"Krippendorff's α ({level})" if weighted else "Krippendorff's α",
            lambda: krippendorff_alpha(ratings, level, distance),
        ),
    }

    shared = np.bincount(ratings.item)[ratings.item] > 1
    n_units = int(np.count_nonzero(np.bincount(ratings.cluster[shared])))
    reasons: dict[str, str] = {}
    if n_units == 0:
        reasons = dict.fromkeys(measures, NOTHING_SHARED)
    elif np.ptp(ratings.label[shared]) == 0:
        reasons = dict.fromkeys(measures.keys() - {"percent"}, ONE_LABEL)
    elif ratings.n_raters != 2:
        reasons["cohen_kappa"] = (
            f"Cohen's κ compares exactly two raters, and there are {ratings.n_raters:,}."
        )
    # Weights make a rare wide disagreement count for much, and a small sample often has none. So
    # allow for one more label given at random, whose squared distance has a mean square of about
    # three times the square of its mean.
    graded = weighted and len(ratings.categories) > 2 and n_units > 0
    guess = 2 * 3**0.5 / np.count_nonzero(shared) if graded else 0.0
    counts = np.bincount(ratings.label[shared], minlength=1)
    n_rare = int(counts.sum() - counts.max())
    estimates = {}
    for key in keys:
        if key not in measures:
            raise InputError(f"“{key}” is not a coefficient. {did_you_mean(key, measures)}")
        name, fit = measures[key]
        if key in reasons:
            estimates[key] = Estimate(name, reason=reasons[key])
        else:
            unseen = 0.0 if key in UNWEIGHTED else guess
            estimates[key] = fit().estimate(name, n_units, unseen, n_rare * (key in BY_PREVALENCE))
    return estimates


def coefficient(ratings: Ratings, key: str, level: str = "nominal") -> Estimate:
    """One of `coefficients`, without the work for the others."""
    return coefficients(ratings, level, [key])[key]


def summarise(ratings: Ratings, level: str = "nominal") -> dict[str, Any]:
    """The counts and the coefficients, as plain values."""
    return {
        "n_items": ratings.n_items,
        "n_shared_items": ratings.n_shared_items,
        "n_raters": ratings.n_raters,
        "n_labels": ratings.n_labels,
        "n_repeats": ratings.n_repeats,
        "level": level,
        "categories": ratings.categories,
        "coefficients": {key: e.as_dict() for key, e in coefficients(ratings, level).items()},
    }


def item_disagreement(ratings: Ratings, distance: Distance) -> Floats:
    """For each item, the mean distance between two of its labels; 0 where it has only one."""
    size = np.bincount(ratings.item)
    totals = distance.totals(ratings.item, ratings.label, ratings.label, np.ones(ratings.n_labels))
    return np.asarray(np.bincount(ratings.item, totals) / np.maximum(size * (size - 1), 1))


def _percent(ratings: Ratings, exact: Nominal) -> Linearised:
    size = np.bincount(ratings.item)
    differing = item_disagreement(ratings, exact)[size > 1]
    observed = float(differing.mean())
    cluster = ratings.item_cluster[size > 1]
    return Linearised(observed, 1.0, (observed - differing) / len(differing), cluster)


def _cohen_kappa(ratings: Ratings, distance: Distance) -> Linearised:
    rows = np.flatnonzero(np.diff(ratings.item) == 0)
    a, b = ratings.label[rows], ratings.label[rows + 1]
    everything, share = np.zeros_like(rows), np.full(len(rows), 1 / len(rows))
    apart = distance.between(a, b)
    chance = distance.totals(everything, a, b, share) + distance.totals(everything, b, a, share)
    observed, expected = float(apart.mean()), float(chance.mean()) / 2
    influence = (observed / expected * (chance - expected) - apart) * share / expected
    return Linearised(observed, expected, influence, ratings.cluster[rows])


def _chance_of_differing(ratings: Ratings) -> Floats:
    """For each item, the chance that one of its labels differs from one of a random item."""
    part = 1 / np.bincount(ratings.item)[ratings.item]
    prevalence = np.bincount(ratings.label, part) / ratings.n_items
    return np.asarray(np.bincount(ratings.item, part * (1 - prevalence[ratings.label])), np.float64)


def gwet_factor(q: int, distance: Distance) -> float:
    """Gwet's chance agreement on q categories is this times the chance that two labels differ."""
    each = np.arange(q)
    total_weight = q * q - distance.totals(np.zeros_like(each), each, each, np.ones(q)).sum()
    return float(total_weight / (q * (q - 1)))


def _gwet_ac(ratings: Ratings, distance: Distance) -> Linearised:
    agreeing = gwet_factor(len(ratings.categories), distance) * _chance_of_differing(ratings)
    return _corrected(ratings, distance, 1 - agreeing)


def _corrected(ratings: Ratings, distance: Distance, chance: Floats) -> Linearised:
    """Gwet's form, given each item's chance disagreement. A lone label counts towards chance."""
    size = np.bincount(ratings.item)
    shared, differing = size > 1, item_disagreement(ratings, distance)
    observed, expected = float(differing[shared].mean()), float(chance.mean())
    ratio = observed / expected
    own = shared * (ratio - differing / expected) / shared.mean()
    influence = (own + 2 * ratio * (chance / expected - 1)) / ratings.n_items
    # Gwet's variance has a term for which items are shared, though the value doesn't vary with it.
    published = influence + (1 - ratio) * (shared / shared.mean() - 1) / ratings.n_items
    return Linearised(observed, expected, influence, ratings.item_cluster, published)
