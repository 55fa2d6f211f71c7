"""Leaving raters and tasks out, against computing each coefficient again."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import cohens_kappa

from agreement import COEFFICIENTS, LEVELS, Ratings, coefficients, leave_out
from agreement.influence import influence, self_agreement
from agreement.leave_out import without_items, without_raters
from benchmarks.statistics_designs import guessers
from tabular.errors import InputError
from tests.test_agreement.helpers import from_grid, grids

VALUES = [0, 1, 2.5, 4, 7]
LABELS = st.sampled_from([0, 0, 1, 2.5, 7, np.nan, np.nan])


def values(grid, level):
    found = coefficients(from_grid(grid, categories=VALUES), level)
    return {key: np.nan if e.value is None else e.value for key, e in found.items()}


@pytest.mark.parametrize("level", LEVELS)
@settings(max_examples=30)
@given(grids(st.integers(2, 5), LABELS))
def test_without_each_rater(level, grid):
    ratings = from_grid(grid, categories=VALUES)
    again = [values(np.delete(grid, rater, axis=1), level) for rater in ratings.raters]
    for key in set(COEFFICIENTS) - {"cohen_kappa"}:
        expected = [each[key] for each in again]
        np.testing.assert_allclose(without_raters(ratings, key, level), expected, atol=1e-9)


@pytest.mark.parametrize("level", LEVELS)
@settings(max_examples=30)
@given(grids(st.integers(2, 4), LABELS), st.integers(2, 6))
def test_without_each_task(level, grid, n_tasks):
    grid = np.vstack([grid[~np.isnan(grid).all(axis=1)], np.zeros((2, grid.shape[1]))])
    ratings, task = from_grid(grid, categories=VALUES), np.arange(len(grid)) % n_tasks
    again = [values(grid[task != each], level) for each in np.unique(task)]
    for key in COEFFICIENTS:
        if key != "cohen_kappa" or ratings.n_raters == 2:
            expected = [each[key] for each in again]
            np.testing.assert_allclose(
                without_items(ratings, key, level, task), expected, atol=1e-9
            )


def test_ordinal_alpha_is_the_same_in_small_blocks(monkeypatch):
    ratings = Ratings.from_columns(*guessers(np.random.default_rng(1), 40, raters=6)[:3])
    whole = without_raters(ratings, "krippendorff_alpha", "ordinal")
    monkeypatch.setattr(leave_out, "BLOCK", 150)
    assert without_raters(ratings, "krippendorff_alpha", "ordinal") == pytest.approx(whole)


def test_an_ordinal_scale_of_thousands_of_values_is_refused():
    with pytest.raises(InputError, match="up to 1,000 different values"):
        influence(from_grid(np.arange(1200).reshape(-1, 3)), level="ordinal")


@pytest.mark.parametrize(("level", "weights"), [("nominal", None), ("ordinal", "quadratic")])
def test_agreement_with_the_others_pools_a_raters_pairs(level, weights):
    rng = np.random.default_rng(2)
    grid = np.where(rng.random((60, 4)) < 0.3, np.nan, rng.integers(0, 3, (60, 4)))
    for row in influence(from_grid(grid), level=level).raters:
        table = np.zeros((3, 3))
        for labels in grid[~np.isnan(grid[:, row.rater])]:
            others = [int(x) for x in np.delete(labels, row.rater) if not np.isnan(x)]
            for other in others:
                table[int(labels[row.rater]), other] += 1 / len(others)
        assert row.n_shared == round(table.sum())
        assert row.percent == pytest.approx(table.trace() / table.sum())
        assert row.kappa == pytest.approx(cohens_kappa(table, wt=weights).kappa)


def test_the_rest_agree_more_without_a_guesser():
    rng = np.random.default_rng(3)
    truth = rng.integers(0, 2, 200)
    result = influence(from_grid(np.column_stack([truth, truth, truth, rng.integers(0, 2, 200)])))
    assert [row.change > 0 for row in result.raters] == [False, False, False, True]
    assert result.raters[3].without == pytest.approx(1)


@pytest.mark.parametrize("key", COEFFICIENTS)
@given(grids(st.integers(1, 4), LABELS))
def test_each_figure_is_plain_or_has_a_reason(key, grid):
    result = influence(from_grid(grid), key, "interval")
    json.dumps(result.as_dict(), allow_nan=False)
    for row in result.raters:
        assert (None in (row.percent, row.kappa, row.without, row.change)) == bool(row.reason)


def test_self_agreement():
    rows = ["1Ay", "1Bn", "2An", "1Ay", "2Ay", "1Bn", "3Cy", "2Bn", "1By"]
    result = self_agreement(*zip(*rows, strict=True))
    assert result.n_repeated == 3
    assert [(row.rater, row.n_items) for row in result.raters] == [("A", 2), ("B", 1)]
    assert [row.percent for row in result.raters] == pytest.approx([1 / 2, 1 / 3])
    assert result.coefficients["percent"].value == pytest.approx((1 + 0 + 1 / 3) / 3)


def test_self_agreement_without_repeats():
    result = self_agreement([1, 1, 1], ["A", "B", "B"], ["y", "n", None])
    assert (
        result.reason == result.coefficients["percent"].reason == "Nobody labelled an item twice."
    )
