import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from agreement import LEVELS, Ratings, coefficients, pairwise_kappa
from agreement.vote import majority
from tabular.errors import InputError
from tests.test_agreement.helpers import from_grid, from_rows


def test_a_raters_first_label_counts():
    ratings = from_rows([(1, "A", None), (1, "A", "x"), (1, "B", "x"), (1, "A", "y")])
    assert (ratings.n_items, ratings.n_raters, ratings.n_labels, ratings.n_repeats) == (1, 2, 2, 1)
    assert list(ratings.votes()) == [(1, {"x": 2})]
    assert ratings.categories == ["x"]


@pytest.mark.parametrize("nothing", [None, "", float("nan"), np.float32("nan"), pd.NA])
def test_a_missing_label_is_no_category_item_or_rater(nothing):
    ratings = from_rows([(1, "A", 0), (1, "B", 0.0), (2, "C", nothing)])
    assert (ratings.items, ratings.raters, ratings.categories) == ([1], ["A", "B"], [0])


def test_ac1_counts_the_rubrics_categories():
    grid = [("a", "a"), ("b", "b"), ("a", "b"), ("b", "a")]
    assert coefficients(from_grid(grid))["gwet_ac1"].value == pytest.approx(0)
    three = coefficients(from_grid(grid, categories="abc"))
    assert three["gwet_ac1"].value == pytest.approx((0.5 - 0.25) / (1 - 0.25))
    assert three["fleiss_kappa"].value == pytest.approx(0)


def test_ordinal_words_follow_the_categories():
    grid, words = [(0, 1), (2, 2), (0, 0), (1, 2), (1, 1)], ["none", "mild", "intense"]
    worded = from_grid([(words[a], words[b]) for a, b in grid], categories=words)
    assert coefficients(worded, "ordinal") == coefficients(from_grid(grid), "ordinal")


def test_interval_coefficients_ignore_origin_and_unit():
    grid = np.random.default_rng(1).integers(3000, size=(3000, 2)).cumsum(axis=1)
    moved = coefficients(from_grid(grid * 1000 + 1e12), "interval")
    for key, estimate in coefficients(from_grid(grid), "interval").items():
        assert (moved[key].value, moved[key].se) == pytest.approx(
            (estimate.value, estimate.se), abs=1e-6
        )


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("columns", [([], [], []), ([1, 2], "AB", [0, 1]), ([1, 2], "AA", [0, 1])])
def test_no_shared_items(columns, level):
    ratings = Ratings.from_columns(*columns)
    results = {(e.value, e.reason) for e in coefficients(ratings, level).values()}
    assert results == {(None, "No item has labels from two raters.")}
    assert pairwise_kappa(ratings, level).summary()["reason"].startswith("No two raters share")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("categories", [None, [0, 1, 2]])
@pytest.mark.parametrize("lone", [None, 2])
def test_one_and_the_same_label(level, categories, lone):
    ratings = from_grid([(1, 1)] * 12 + [(lone, None)], categories=categories)
    result = coefficients(ratings, level)
    assert result.pop("percent").value == 1
    assert all(e.value is None and "the same label" in e.reason for e in result.values())
    [pair] = pairwise_kappa(ratings, level).largest()
    assert pair["kappa"] is None
    assert "the same label" in pair["reason"]


def test_one_task_gives_a_value_and_no_interval():
    estimate = coefficients(from_grid([(0, 0), (1, 1), (0, 1)], clusters="tttttt"))["cohen_kappa"]
    assert estimate.value == pytest.approx(0.4)
    assert (estimate.se, estimate.low, estimate.high) == (None, None, None)
    assert "two tasks" in estimate.reason


def test_three_raters_get_pairs_in_place_of_one_cohens_kappa():
    ratings = from_grid([(0, 0, 1), (1, 1, 0), (None, 1, 0), (None, 0, 1), (1, 1, None)])
    assert "exactly two raters, and there are 3" in coefficients(ratings)["cohen_kappa"].reason
    pairs = pairwise_kappa(ratings, min_shared=3)
    assert [(p["raters"], p["n_shared"]) for p in pairs.largest(1)] == [([1, 2], 4)]
    assert [pairs.summary()[key] for key in ("n_pairs", "mean", "min", "max")] == [2, 0, -1, 1]


@pytest.mark.parametrize(
    ("labels", "options", "level", "message"),
    [
        ("ab", {}, "ordinal", "order of labels such as “a” is unknown"),
        ("ab", {}, "interval", "needs numbers, but has “a”"),
        ([1, np.inf], {}, "interval", "needs numbers, but has “inf”"),
        ([-1, 1], {}, "ratio", "from 0 up"),
        ([0, 1], {"categories": range(10_001)}, "ratio", "up to 10,000 different values"),
        ("ab", {}, "ordnal", "Did you mean “ordinal”"),
        ("ab", {"categories": "a"}, "nominal", "'b' is not one of the categories"),
        ("ab", {"categories": "aba"}, "nominal", "“a” is listed twice"),
        ("ab", {"clusters": "st"}, "nominal", "Item “7” is in more than one cluster"),
        ("ab", {"clusters": ["s", None]}, "nominal", "position 1 has no cluster"),
        ([1, "1"], {}, "nominal", "1 and '1' differ only in type"),
        ("abc", {}, "nominal", "2 items, 2 raters, 3 labels"),
    ],
)
def test_mistakes(labels, options, level, message):
    with pytest.raises(InputError, match=message):
        coefficients(Ratings.from_columns([7, 7], "AB", labels, **options), level)


@pytest.mark.parametrize(
    ("votes", "winner"),
    [
        ({0: 2, 1: 1}, 0),
        ({"a": 2, "b": 1, "c": 1}, "a"),
        ({"a": 2, "b": 2, "c": 1}, None),
        ({"a": 0}, None),
        ({}, None),
    ],
)
def test_majority(votes, winner):
    assert majority(votes) == winner


def test_votes_and_help_load_no_heavy_library():
    code = (
        "import sys, agreement.vote, rubricate.commands.agreement, rubricate.commands.aggregate\n"
        "print({'numpy', 'polars', 'scipy', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
