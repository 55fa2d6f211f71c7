"""The sparse forms give what statsmodels and krippendorff give on dense tables."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

from agreement import LEVELS, coefficients, pairwise_kappa
from tests.test_agreement.helpers import from_grid, grids

SCALE = [0, 1, 2.5, 7, 20]
labels = st.sampled_from(SCALE)
labels_with_gaps = st.sampled_from([*SCALE, np.nan])


def statsmodels_kappa(pairs, level):
    table = np.zeros((len(SCALE), len(SCALE)))
    for a, b in pairs:
        table[SCALE.index(a), SCALE.index(b)] += 1
    place = np.arange(len(SCALE)) if level == "ordinal" else np.array(SCALE)
    weights = None if level == "nominal" else np.subtract.outer(place, place) ** 2.0
    with np.errstate(all="ignore"):
        return inter_rater.cohens_kappa(table, weights=weights)


@pytest.mark.parametrize("level", LEVELS)
@given(grids(st.integers(2, 6), labels_with_gaps))
def test_alpha(level, grid):
    shared = grid[np.isfinite(grid).sum(axis=1) > 1]
    estimate = coefficients(from_grid(grid, categories=SCALE), level)["krippendorff_alpha"]
    if len(np.unique(shared[np.isfinite(shared)])) < 2:
        assert estimate.value is None
    else:
        expected = krippendorff.alpha(grid.T, level_of_measurement=level)
        assert estimate.value == pytest.approx(expected, abs=1e-9)


@given(grids(st.integers(2, 6), labels))
def test_fleiss_kappa(grid):
    assume(np.ptp(grid) > 0)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(grid)[0])
    assert coefficients(from_grid(grid))["fleiss_kappa"].value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("level", LEVELS)
@given(grids(st.just(2), labels))
def test_cohens_kappa_and_its_standard_error(level, grid):
    assume(np.ptp(grid) > 0)
    estimate = coefficients(from_grid(grid, categories=SCALE), level)["cohen_kappa"]
    expected = statsmodels_kappa(grid, level)
    assert estimate.value == pytest.approx(expected.kappa, abs=1e-9)
    if level == "nominal":  # statsmodels divides by n where Gwet divides by n - 1
        variance = expected.var_kappa * len(grid) / (len(grid) - 1)
        assert estimate.se**2 == pytest.approx(variance, abs=1e-9)


@pytest.mark.parametrize("level", LEVELS)
@given(grids(st.integers(2, 5), labels_with_gaps), st.integers(1, 4))
def test_pairwise_kappa(level, grid, min_shared):
    pairs = pairwise_kappa(from_grid(grid, categories=SCALE), level, min_shared)
    found = {tuple(sorted(pair["raters"])): pair for pair in pairs.largest()}
    for raters in combinations(range(grid.shape[1]), 2):
        both = grid[np.isfinite(grid[:, raters]).all(axis=1)][:, raters]
        if len(both) >= min_shared:
            pair = found.pop(raters)
            kappa = statsmodels_kappa(both, level).kappa if np.ptp(both) else None
            assert pair["kappa"] == pytest.approx(kappa, abs=1e-9)
            assert pair["n_shared"] == len(both)
            assert pair["percent"] == pytest.approx(np.mean(both[:, 0] == both[:, 1]))
    assert not found
