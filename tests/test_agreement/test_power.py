"""False alarms and power, on simulated studies."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from agreement.comparison import compare
from agreement.power import KEYS, Design, compare_simulated, cost, power
from agreement.simulation import assign, simulate
from benchmarks.statistics_designs import COMPARISONS, as_ratings
from rubricate.cli import main


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize(
    "design", [Design(3, 30, 2), Design(7, 40, 3, item_spread=0.1), Design(4, 10, 4, 0.02, 0.9, 0)]
)
def test_the_simulation_runs_the_real_test(design, key):
    rng = np.random.default_rng(1)
    rater = assign(design, rng)
    labels = simulate(design, rater, 15, rng)
    for study, (difference, se, df, p) in enumerate(compare_simulated(labels, rater, key).T):
        real = compare(*as_ratings(labels[:, study], rater), key)
        if real.p is not None:
            expected = (real.difference, real.se, real.df, real.p)
            assert (difference, se, df, p) == pytest.approx(expected, abs=1e-9)
        elif key in ("fleiss_kappa", "krippendorff_alpha"):
            assert not p < 0.05


@pytest.mark.parametrize("design", COMPARISONS[:5])
def test_false_alarms_stay_under_five_percent(design):
    assert 0 < power(design).power <= 0.05


def test_power_grows_with_annotators_more_than_with_items():
    few, more_items, more_people = (
        power(Design(people, items, 3), studies=400).power
        for people, items in ((4, 400), (4, 1600), (30, 400))
    )
    assert few < 0.3
    assert more_items < 0.35
    assert more_people == pytest.approx(0.82, abs=0.05)


def test_the_monte_carlo_error_is_the_spread_between_seeds():
    runs = [power(Design(8, 60, 4), studies=200, seed=seed) for seed in range(40)]
    assert np.std([run.power for run in runs]) == pytest.approx(runs[0].se, rel=0.3)


def test_implied_coefficients():
    implied = power(Design(5, 500, 3, prevalence=0.2, spread=0), studies=200).implied
    for arm, accuracy in (("first", 0.9), ("second", 0.8)):
        differing, yes = 2 * accuracy * (1 - accuracy), 0.2 * accuracy + 0.8 * (1 - accuracy)
        chance = 2 * yes * (1 - yes)
        expected = [1 - differing / e for e in (1, chance, 1 - chance, chance)]
        assert [implied[key][arm] for key in KEYS] == pytest.approx(expected, abs=0.01)


def test_cost():
    result = cost(Design(10, 300, 3), 20, 12, fee=0.25, minutes_to_start=6)
    assert (result.hours, result.minutes_each) == (12, 36)
    assert (result.pay, result.fee, result.total) == (144, 36, 180)


def plan(options):
    arguments = f"power --annotators 10 --items 50 --studies 100 {options}".split()
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_the_command():
    result = json.loads(plan("--seconds-per-label 36 --hourly-pay 10 --json").stdout)
    assert result["power"] == power(Design(10, 50), studies=100).power
    assert result["cost"]["total"] == 30
    assert plan("--effect 0").stdout.startswith("False alarms: ")
    assert "no general verdict" in plan("--annotators 2 --labels-per-item 2").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--items 1000000", "up to 50,000 labels an arm"),
        ("--labels-per-item 11", "as many annotators as an item has labels"),
        ("--accuracy 80", "share from 0.5"),
        ("--accuracy 0.95", "plus the effect"),
        ("--prevalence nan", "between 0 and 1"),
        ("--hourly-pay 10", "needs both"),
        ("--hourly-pay 10 --seconds-per-label 5 --fee 33", "such as 0.33"),
    ],
)
def test_a_mistake_is_named(options, message):
    result = plan(options)
    assert result.exit_code == 1
    assert message in result.stderr
