"""The alternative annotator test (Calderon, Reichart and Dror 2025).

Each person in turn is left out, and competes with the model on who matches the rest better.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtr

from agreement.counts import tally
from agreement.distances import Distance, Quadratic, weights_for
from agreement.estimate import Result
from agreement.ratings import Codes, Floats, Ratings, is_number
from agreement.shares import divide
from tabular.errors import InputError

EPSILONS = {"experts": 0.2, "trained": 0.15, "crowd": 0.1}
FEWEST_PEOPLE = 3
FEWEST_ITEMS = 30
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Contest(Result):
    """The model against one person. The wins are shares of `n_items`, and a tie counts for both."""

    rater: Any
    n_items: int
    model_wins: float
    person_wins: float
    p: float
    p_adjusted: float
    won: bool


@dataclass(frozen=True)
class AltTest(Result):
    """`winning_rate` is the share of `raters` against whom the model won, and 0.5 passes.

    `advantage_probability` is the mean of their `model_wins`. `n_items` have labels from the model
    and two people. `n_skipped` people had too few of them to be tested, but still count among the
    rest.
    """

    epsilon: float
    scoring: str
    n_items: int
    n_skipped: int
    raters: list[Contest]
    winning_rate: float | None = None
    advantage_probability: float | None = None
    passed: bool | None = None
    reason: str | None = None

    def sentence(self, model: str) -> str:
        if self.reason:
            return f"“{model}” can't be tested. {self.reason}"
        return (
            f"“{model}” {'passes' if self.passed else 'does not pass'} the alternative annotator "
            f"test at ε = {self.epsilon:g}: it wins against {sum(c.won for c in self.raters):,} of "
            f"{len(self.raters):,} people (winning rate {self.winning_rate:.2f}, advantage "
            f"probability {self.advantage_probability:.2f})."
        )


def alt_test(ratings: Ratings, model: Any, epsilon: float, level: str = "nominal") -> AltTest:
    """Can the rater `model` stand in for the other raters of `ratings`, who are all people?

    `epsilon` is the lead that a person needs to be worth their cost: see `EPSILONS`. A label
    matches the rest by its share of equal labels or, above the nominal level, by negative RMSE.
    The items of a cluster are one sampling unit; without clusters it is the authors' t test.
    """
    if not 0 <= epsilon < 1:
        raise InputError(f"Epsilon is a share from 0 to under 1, such as 0.1, not {epsilon:g}.")
    distance, own = _distance(ratings, level), ratings.rows_of(model)
    said = np.full(ratings.n_items, -1)
    said[ratings.item[own]] = ratings.label[own]
    usable = (said >= 0) & (np.bincount(ratings.item) > 2)
    rows = usable[ratings.item] & ~own
    item, rater, label = ratings.item[rows], ratings.rater[rows], ratings.label[rows]
    cluster = ratings.cluster[rows]
    n = np.bincount(rater, minlength=ratings.n_raters)
    tasks = tally(rater, cluster, (len(n), int(ratings.cluster.max()) + 1))
    tested = np.flatnonzero((n >= FEWEST_ITEMS) & (np.diff(tasks.indptr) > 1))
    scoring = "accuracy" if level == "nominal" else "negative RMSE"
    result = AltTest(epsilon, scoring, int(usable.sum()), len(n) - 1 - len(tested), [])
    if len(tested) < FEWEST_PEOPLE:
        reason = (
            f"The test needs {FEWEST_PEOPLE} people who each share {FEWEST_ITEMS} items or more, "
            f"in several tasks, with the model and another person. Here {len(tested)} do."
        )
        return replace(result, reason=reason)

    one = np.ones(len(item))
    person_off = distance.totals(item, label, label, one)
    model_off = distance.totals(item, said[item], label, one) - distance.between(said[item], label)
    tie = np.isclose(person_off, model_off, rtol=1e-9, atol=1e-24)
    lead = np.where(tie, 0.0, np.sign(model_off - person_off))
    p = _p_under(epsilon, lead, rater, cluster, tasks)[tested]
    adjusted = _benjamini_yekutieli(p)
    model_wins, person_wins = (
        np.bincount(rater, w)[tested] / n[tested] for w in (lead <= 0, lead >= 0)
    )
    won = adjusted <= FALSE_DISCOVERY_RATE
    columns = (c.tolist() for c in (n[tested], model_wins, person_wins, p, adjusted, won))
    names = [ratings.raters[index] for index in tested]
    return replace(
        result,
        raters=[Contest(*row) for row in zip(names, *columns, strict=True)],
        winning_rate=float(won.mean()),
        advantage_probability=float(model_wins.mean()),
        passed=bool(won.mean() >= 0.5),
    )


def _distance(ratings: Ratings, level: str) -> Distance:
    """RMSE is on the numbers themselves, and on the positions of ordered words."""
    distance = weights_for(ratings, level)
    if level == "ordinal" and all(map(is_number, ratings.categories)):
        return Quadratic(np.array(ratings.categories, dtype=np.float64))
    return distance


def _p_under(epsilon: float, lead: Floats, rater: Codes, cluster: Codes, tasks: Any) -> Floats:
    """For each rater, the p of a one-sided t test that their mean lead is under epsilon."""
    n, n_tasks = tasks.sum(axis=1), np.diff(tasks.indptr)
    mean = divide(np.bincount(rater, lead, len(n)), n)
    squares = tally(rater, cluster, tasks.shape, lead - mean[rater]).power(2).sum(axis=1)
    se = divide(np.sqrt(squares * divide(n_tasks, n_tasks - 1)), n)
    return np.where(se > 0, stdtr(n_tasks - 1, divide(mean - epsilon, se)), mean >= epsilon)


def _benjamini_yekutieli(p: Floats) -> Floats:
    # scipy.stats has it, but takes longer to import than the whole test takes to run.
    order, rank = np.argsort(p), np.arange(1, len(p) + 1)
    scaled = p[order] * len(p) / rank * (1 / rank).sum()
    return np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)[np.argsort(order)]
