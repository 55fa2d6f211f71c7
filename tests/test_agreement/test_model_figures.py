"""Prediction-powered prevalence, and precision, recall and F1."""

import json

import numpy as np
import pytest

from agreement.classification import classification
from agreement.ppi import prevalence
from benchmarks.statistics_designs import MODELS, Model
from tabular.errors import InputError


def test_ppi_follows_its_formula():
    truth, said, _ = Model(200, 0.3, 0.1, 0.2).draw(np.random.default_rng(1), more=800)
    y, f, rest = truth[:200], said[:200], said[200:]
    weight = np.cov(y, f)[0, 1] / (1.25 * said.var(ddof=1))
    variance = weight**2 * rest.var(ddof=1) / 800 + (y - weight * f).var(ddof=1) / 200
    result = prevalence([*y, *[None] * 800], said)
    assert result.ppi.value == pytest.approx(weight * rest.mean() + (y - weight * f).mean())
    assert (result.weight, result.ppi.se) == pytest.approx((weight, variance**0.5))
    assert (result.raw.value, result.humans_only.value) == pytest.approx((said.mean(), y.mean()))
    assert result.ppi.high - result.ppi.low < result.humans_only.high - result.humans_only.low


@pytest.mark.parametrize("model", MODELS)
def test_intervals_cover_the_true_values(model):
    rng = np.random.default_rng(2)
    for name, share in model.coverage(rng, 300).items():
        assert share >= 0.915, name


@pytest.mark.parametrize("said", [[1] * 40, [0, 1] * 20, [1, 0] * 10])
def test_a_model_that_adds_nothing_leaves_the_peoples_figure(said):
    result = prevalence(([1, 0] * 10 + [None] * 20)[: len(said)], said)
    ppi, humans = result.ppi, result.humans_only
    assert result.weight == 0
    assert (ppi.value, ppi.low, ppi.high) == pytest.approx((humans.value, humans.low, humans.high))


def test_prevalence_gives_its_reasons():
    assert "10 tasks or more" in prevalence([1, 0, None], [1, 1, 0]).ppi.reason
    json.dumps(prevalence([], []).as_dict(), allow_nan=False)
    with pytest.raises(InputError, match="from 0 to 1"):
        prevalence([2], [1])


def test_precision_recall_and_f1():
    result = classification([*"aaaaabbbcc", None, "a"], [*"aaabcabccc", "a", None], "a")
    assert (result.true_positives, result.false_positives, result.false_negatives) == (3, 1, 2)
    assert (result.true_negatives, result.n_missing) == (4, 2)
    found = [e.value for e in (result.precision, result.recall, result.f1, result.accuracy)]
    assert found == pytest.approx([3 / 4, 3 / 5, 6 / 9, 6 / 10])


def test_f1s_error_matches_a_jackknife_over_tasks():
    truth, said, task = Model(200, 0.4, 0.2, 0.1, task_size=4).draw(np.random.default_rng(3))
    without = [classification(truth[task != t], said[task != t], 1).f1.value for t in range(200)]
    se = classification(truth, said, 1, clusters=task).f1.se
    assert se == pytest.approx(np.sqrt(199 * np.var(without)), rel=0.03)


def test_a_class_that_was_never_predicted():
    result = classification("aab", "bbb", "a")
    assert (result.precision.value, result.recall.value, result.f1.value) == (None, 0, 0)
    assert "No item was predicted" in result.precision.reason
    assert classification([], [], "a").f1.reason
