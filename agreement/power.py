"""Before paying: how likely a planned comparison is to find a guessed effect, and its cost."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from agreement.comparison import FEWEST_RATERS
from agreement.difference import SIGNIFICANCE, deviations, t_test
from agreement.estimate import Result, defined, wilson
from agreement.ratings import Codes, Floats
from agreement.shares import divide
from agreement.simulation import Design, assign, simulate
from tabular.errors import InputError, did_you_mean

__all__ = ["KEYS", "Cost", "Design", "Power", "cost", "power"]

KEYS = ("percent", "fleiss_kappa", "gwet_ac1", "krippendorff_alpha")
MOST_STUDIES, FEWEST_STUDIES = 2_000, 200
LABELS_IN_A_SECOND, LABELS_AT_ONCE = 6_000_000, 100_000
TWO_RATERS = "With two annotators an arm, the comparison gives no general verdict. Plan for more."


@dataclass(frozen=True)
class Power(Result):
    """`power` is the share of `n_studies` simulated studies with p < 0.05 in the effect's
    direction (in either, for no effect). `se`, `low` and `high` give its Monte Carlo error.

    `implied` has each coefficient's value in the "first" arm, which has the effect, and in the
    "second". `margin` is the median half-width of the difference's 95% interval.
    """

    design: Design
    coefficient: str
    n_studies: int
    implied: dict[str, dict[str, float | None]]
    power: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    margin: float | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Cost(Result):
    """For both arms, in the currency of the hourly pay."""

    n_annotators: int
    n_labels: int
    hours: float
    minutes_each: float
    pay: float
    fee: float
    total: float


def power(
    design: Design, key: str = "krippendorff_alpha", *, studies: int | None = None, seed: int = 0
) -> Power:
    """Run the test of `comparison.compare` on simulated studies of this design.

    By default there are as many as take about a second, from 200 to 2,000.
    """
    if key not in KEYS:
        raise InputError(f"Power can't be planned for “{key}”. {did_you_mean(key, KEYS)}")
    k, rng = design.labels_per_item, np.random.default_rng(seed)
    if studies is None:
        studies = min(max(LABELS_IN_A_SECOND // (design.items * k), FEWEST_STUDIES), MOST_STUDIES)
    if studies < 2:
        raise InputError("A simulation needs 2 studies or more.")
    at_once = max(LABELS_AT_ONCE // (design.items * k), 1)
    tests, seen = [], np.zeros((2, k + 1))
    for done in range(0, studies, at_once):
        rater = assign(design, rng)
        labels = simulate(design, rater, min(at_once, studies - done), rng)
        tests.append(compare_simulated(labels, rater, key))
        seen += [np.bincount(arm.ravel(), minlength=k + 1) for arm in labels.sum(axis=3)]
    implied = {}
    for name in KEYS:
        first, second = _value(name, _terms(name, k, np.arange(k + 1)) @ seen.T)
        implied[name] = {"first": defined(first), "second": defined(second)}
    if design.annotators < FEWEST_RATERS:
        return Power(design, key, studies, implied, reason=TWO_RATERS)

    difference, se, df, p = np.concatenate(tests, axis=1)
    share = float(np.mean((p < SIGNIFICANCE) & (difference * design.effect >= 0)))
    error = math.sqrt(share * (1 - share) / studies)
    reach = (stdtrit(df, 1 - SIGNIFICANCE / 2) * se)[~np.isnan(p)]
    margin = float(np.median(reach)) if len(reach) > studies / 2 else None
    return Power(
        design, key, studies, implied, share, error, *wilson(share, error, studies), margin
    )


def cost(
    design: Design,
    seconds_per_label: float,
    hourly_pay: float,
    fee: float = 0.0,
    minutes_to_start: float = 0.0,
) -> Cost:
    """`fee` is the platform's, as a share of the pay: 0.33 for 33%. `minutes_to_start` is each
    person's paid time on consent, instructions, practice and checks.
    """
    if not all(0 <= n < 1e9 for n in (seconds_per_label, hourly_pay, minutes_to_start)):
        raise InputError("Times and pay are numbers from 0 up.")
    if not 0 <= fee <= 1:
        raise InputError("The platform's fee is a share of the pay from 0 to 1, such as 0.33.")
    people, labels = 2 * design.annotators, 2 * design.items * design.labels_per_item
    hours = labels * seconds_per_label / 3600 + people * minutes_to_start / 60
    pay, extra = round(hours * hourly_pay, 2), round(hours * hourly_pay * fee, 2)
    return Cost(people, labels, hours, 60 * hours / people, pay, extra, round(pay + extra, 2))


def compare_simulated(labels: NDArray[np.bool_], rater: Codes, key: str) -> Floats:
    """The difference, standard error, degrees of freedom and p of each simulated study.

    It is `comparison.compare` for many studies at once. An item's part in a coefficient depends
    only on its number of "yes" labels, so it is looked up.
    """
    _, studies, items, k = labels.shape
    people, yes = int(rater.max()) + 1, labels.sum(axis=3)
    terms = _terms(key, k, np.arange(k + 1))
    each = np.arange(2 * studies).reshape(2, studies, 1)
    kinds = np.bincount((each * (k + 1) + yes).ravel(), minlength=each.size * (k + 1))
    sums = (terms @ kinds.reshape(-1, k + 1).T).reshape(-1, 2, studies, 1)
    value = _value(key, sums)[..., 0]

    by_kind = _value(key, sums - terms[:, None, None, :])
    first, second = np.take_along_axis(by_kind, yes, axis=2)
    variances = [(np.square(deviations(first - second)).sum(axis=1), items - 1.0)]

    count, own = np.divmod(np.arange(2 * k + 2), 2)
    changes = _terms(key, k - 1, count - own) - terms[:, count]
    kind, who = (2 * yes[..., None] + labels).ravel(), (each[..., None] * people + rater).ravel()
    moved = np.array([np.bincount(who, change[kind]) for change in changes])
    left_out = _value(key, sums + moved.reshape(-1, 2, studies, people))
    variances += [(arm, people - 1.0) for arm in np.square(deviations(left_out)).sum(axis=2)]
    return np.array([value[0] - value[1], *t_test(value[0] - value[1], variances)])


def _terms(key: str, size: int, yes: Codes) -> Floats:
    """An item's part in four sums: disagreement and its weight, "yes" and its weight."""
    differing = 2 * yes * (size - yes) / max(size * (size - 1), 1)
    shared, one = float(size > 1), np.ones(len(yes))
    terms = np.array([differing * shared, one * shared, yes / size, one])
    return terms * size * shared if key == "krippendorff_alpha" else terms


def _value(key: str, sums: Any) -> Floats:
    differing, shared, yes, n = sums
    observed, share = divide(differing, shared), divide(yes, n)
    if key == "percent":
        return 1 - observed
    chance = 2 * share * (1 - share)
    expected = {"gwet_ac1": 1 - chance, "fleiss_kappa": chance}.get(key, chance * divide(n, n - 1))
    return 1 - divide(observed, np.where(chance > 1e-12, expected, 0))
