"""Each rater: their agreement with the others and with themselves, and the rest without them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agreement.counts import tally, vote_table
from agreement.distances import Nominal, weights_for
from agreement.estimate import Estimate, Result, defined
from agreement.leave_out import without_raters
from agreement.measures import coefficient, coefficients, item_disagreement
from agreement.ratings import Floats, Ratings, encode
from agreement.shares import divide
from tabular.errors import InputError

ALONE = "Nobody else labelled this rater's items."
NEEDED = "Without this rater, too few different labels on shared items are left."
NO_REPEATS = "Nobody labelled an item twice."


@dataclass(frozen=True)
class RaterInfluence(Result):
    """`percent` is the share of the others' labels that equal this rater's, averaged over their
    `n_shared` items, and `kappa` is Cohen's κ on the same pairs (quadratic above the nominal
    level). `without` is the group's coefficient without them, and `change` is that less the whole
    group's: above 0, the rest agree more. `reason` explains a None.
    """

    rater: Any
    n_labels: int
    n_shared: int
    percent: float | None
    kappa: float | None
    without: float | None
    change: float | None
    reason: str | None


@dataclass(frozen=True)
class Influence(Result):
    """The whole group's coefficient, and its raters in the order of `Ratings.raters`."""

    overall: Estimate
    raters: list[RaterInfluence]


@dataclass(frozen=True)
class RaterRepeats(Result):
    rater: Any
    n_items: int
    percent: float


@dataclass(frozen=True)
class SelfAgreement(Result):
    """`n_repeated` counts the items that a rater labelled more than once, summed over raters."""

    n_repeated: int
    coefficients: dict[str, Estimate]
    raters: list[RaterRepeats]
    reason: str | None


def influence(
    ratings: Ratings, key: str = "krippendorff_alpha", level: str = "nominal"
) -> Influence:
    """Each rater's agreement with the others, and the coefficient `key` without them."""
    overall = coefficient(ratings, key, level)
    if not ratings.n_labels:
        return Influence(overall, [])
    whole = np.nan if overall.value is None else overall.value
    without = without_raters(ratings, key, level)
    n_labels = np.bincount(ratings.rater)
    n_shared, percent, kappa = _with_others(ratings, level)

    def reason(index: int) -> str | None:
        if not n_shared[index]:
            return ALONE
        if np.isnan(without[index]):
            return overall.reason if overall.value is None else NEEDED
        return "Their items all got one and the same label." if np.isnan(kappa[index]) else None

    figures = np.column_stack([percent, kappa, without, without - whole])
    raters = []
    for i, rater in enumerate(ratings.raters):
        share, corrected, rest, change = map(defined, figures[i].tolist())
        counts = int(n_labels[i]), int(n_shared[i])
        raters.append(RaterInfluence(rater, *counts, share, corrected, rest, change, reason(i)))
    return Influence(overall, raters)


def _with_others(ratings: Ratings, level: str) -> tuple[Floats, Floats, Floats]:
    """For each rater: their shared items, their percent agreement with the others, and κ."""
    distance, n, q = weights_for(ratings, level), ratings.n_raters, len(ratings.categories)
    size = np.bincount(ratings.item)[ratings.item]
    item, rater, label = (codes[size > 1] for codes in (ratings.item, ratings.rater, ratings.label))
    n_shared = np.bincount(rater, minlength=n).astype(np.float64)
    if not len(item):
        return n_shared, np.full(n, np.nan), np.full(n, np.nan)
    part, one = 1 / (size[size > 1] - 1), np.ones(len(item))
    differing, apart = (
        np.bincount(rater, part * measure.totals(item, label, label, one), n)
        for measure in (Nominal(q), distance)
    )
    met = (tally(rater, item, (n, ratings.n_items), part) @ vote_table(ratings)).tocoo()
    who, what = met.row.astype(np.intp), met.col.astype(np.intp)
    others = met.data - tally(rater, label, (n, q), part)[who, what]
    own = tally(rater, label, (n, q))[who, what]
    chance = np.bincount(who, own * distance.totals(who, what, what, others), n)
    chance[np.bincount(who, minlength=n) < 2] = 0
    return n_shared, 1 - divide(differing, n_shared), 1 - divide(apart * n_shared, chance)


def self_agreement(
    items: Iterable[Any],
    raters: Iterable[Any],
    labels: Iterable[Any],
    *,
    level: str = "nominal",
    categories: Iterable[Any] | None = None,
    clusters: Iterable[Any] | None = None,
) -> SelfAgreement:
    """How well raters match their own labels on the items that they labelled more than once.

    The columns are those of `Ratings.from_columns`, with the repeats in them, earliest first.
    The coefficients take a rater's first, second… label on an item for those of different raters.
    """
    (item, _), (rater, names), (label, values) = map(encode, (items, raters, labels))
    cluster = item if clusters is None else encode(clusters)[0]
    if not len(item) == len(rater) == len(label) == len(cluster):
        raise InputError("The columns differ in length.")
    rows = np.flatnonzero(label >= 0)
    if min(codes[rows].min(initial=0) for codes in (item, rater, cluster)) < 0:
        raise InputError("A label has no item, rater or cluster.")
    pair = item * len(names) + rater
    rows = rows[np.argsort(pair[rows], kind="stable")]
    _, start, size = np.unique(pair[rows], return_index=True, return_counts=True)
    turn, repeated = np.arange(len(rows)) - np.repeat(start, size), np.repeat(size > 1, size)
    rows, turn = rows[repeated], turn[repeated]
    given = [values[code] for code in label[rows].tolist()]
    repeats = Ratings.from_columns(
        pair[rows], turn, given, categories=categories, clusters=cluster[rows]
    )
    estimates = coefficients(repeats, level)
    if not len(rows):
        undefined = {key: replace(e, reason=NO_REPEATS) for key, e in estimates.items()}
        return SelfAgreement(0, undefined, [], NO_REPEATS)
    who = rater[rows[turn == 0]]
    same = np.bincount(who, 1 - item_disagreement(repeats, Nominal(len(repeats.categories))))
    by_rater = [
        RaterRepeats(names[index], n, float(same[index] / n))
        for index, n in enumerate(np.bincount(who).tolist())
        if n
    ]
    return SelfAgreement(repeats.n_items, estimates, by_rater, None)
