"""Standard errors and intervals, on simulated labels."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agreement import LEVELS, Ratings, coefficients
from benchmarks.statistics_designs import guessers
from tests.test_agreement.helpers import from_grid, grids


def measure(columns, level="nominal", clustered=True):
    *rest, task = columns
    return coefficients(Ratings.from_columns(*rest, clusters=task if clustered else None), level)


@pytest.mark.parametrize(
    ("tasks", "design", "level"),
    [
        (30, {"accuracy": 0.93, "prevalence": (0.5, 0.5)}, "nominal"),
        (100, {"prevalence": (0.9, 0.1)}, "nominal"),
        (200, {"prevalence": (0.2,) * 5}, "ordinal"),
        (50, {"accuracy": 0.85, "prevalence": (0.2,) * 5}, "ordinal"),
        (40, {"task_size": 6}, "nominal"),
    ],
)
def test_intervals_cover_the_true_value(tasks, design, level):
    rng = np.random.default_rng(1)
    truth = measure(guessers(rng, 50_000, **design), level)
    studies = [measure(guessers(rng, tasks, **design), level) for _ in range(500)]
    for key, true in truth.items():
        covered = [s[key].low <= true.value <= s[key].high for s in studies if not s[key].reason]
        assert 0.92 <= np.mean(covered) <= 0.99, key


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("raters", [2, 4])
def test_standard_errors_match_a_jackknife_over_tasks(level, raters):
    n, rng = 200, np.random.default_rng(2)
    columns = np.array(guessers(rng, n, task_size=3, raters=raters, prevalence=(0.7, 0.1, 0.2)))
    if raters > 2:  # items of two, three and four labels
        columns = columns[:, (columns[1] < 2) | (rng.random(columns.shape[1]) < 0.5)]
    without = [measure(columns[:, columns[3] != task], level) for task in range(n)]
    for key, estimate in measure(columns, level).items():
        if key != "cohen_kappa" or raters == 2:
            jackknife = np.sqrt((n - 1) * np.var([result[key].value for result in without]))
            assert estimate.se == pytest.approx(jackknife, rel=0.01), key


def test_copies_of_an_item_in_one_task_add_no_certainty():
    item, rater, label, task = guessers(np.random.default_rng(3), 100)
    copied = [np.concatenate([item, item + 100]), *np.tile([rater, label, task], 2)]
    for key, estimate in measure((item, rater, label, task)).items():
        assert measure(copied)[key].se == pytest.approx(estimate.se, rel=0.01)
        assert measure(copied, clustered=False)[key].se < 0.75 * estimate.se


def test_a_large_samples_interval_is_the_usual_one():
    for estimate in measure(guessers(np.random.default_rng(4), 20_000)).values():
        usual = (estimate.value - 1.96 * estimate.se, estimate.value + 1.96 * estimate.se)
        assert (estimate.low, estimate.high) == pytest.approx(usual, abs=2e-4)


def test_perfect_agreement_on_few_items_is_not_certain():
    few, many = (coefficients(from_grid([(0, 0), (1, 1)] * n)) for n in (3, 300))
    for key, estimate in few.items():
        assert (estimate.value, estimate.high) == (1, 1)
        assert estimate.low < 0.5 < 0.98 < many[key].low < 1


@pytest.mark.parametrize("level", LEVELS)
@given(grids(st.integers(1, 4), st.sampled_from([0, 0.1, 0.7, np.nan, np.nan])))
def test_every_estimate_has_an_interval_around_it_or_a_reason(level, grid):
    for estimate in coefficients(from_grid(grid), level).values():
        json.dumps(estimate.as_dict(), allow_nan=False)
        assert estimate.reason or estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.reason or estimate.low < estimate.high


def test_a_rare_label_that_was_never_shared_leaves_agreement_on_it_open():
    found = coefficients(from_grid([(0, 0)] * 996 + [(0, 1), (1, 0)] * 2))
    for key in ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha"):
        assert found[key].value < 0 < 0.6 < found[key].high


def test_items_with_one_label_do_not_widen_the_interval():
    shared = [(0, 0), (1, 1)] * 48 + [(0, 1), (1, 0)] * 2
    alone, filling = (from_grid(shared + [(0, np.nan), (1, np.nan)] * n) for n in (0, 450))
    for key in ("fleiss_kappa", "gwet_ac1"):
        assert coefficients(filling)[key].low == pytest.approx(
            coefficients(alone)[key].low, abs=0.01
        )
