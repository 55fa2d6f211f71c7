"""The comparison, against a jackknife that computes every coefficient again."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from agreement import COEFFICIENTS, LEVELS, Ratings
from agreement.comparison import compare, compare_raters, holm
from agreement.measures import coefficient
from tabular.errors import InputError
from tests.test_agreement.helpers import from_grid, from_rows, grids

KEYS = [key for key in COEFFICIENTS if key != "cohen_kappa"]


def arm(rng, raters, items=range(18), accuracy=0.6, present=1.0):
    """Rows in random order. The true label is the item's number modulo 4."""
    rows = [
        (item, rater, item % 4 if rng.random() < accuracy else int(rng.integers(4)))
        for item in items
        for index, rater in enumerate(raters)
        if index < 2 or rng.random() < present
    ]
    return [rows[index] for index in rng.permutation(len(rows))]


def clustered(rows):
    return from_rows(rows, clusters=[row[0] // 3 for row in rows])


def jackknife(values):
    return (len(values) - 1) * np.var(values), len(values) - 1


def assert_tested(result, difference, terms):
    variance = sum(part for part, _ in terms)
    df = variance**2 / sum(part**2 / freedom for part, freedom in terms)
    spread = stats.t(df, difference, variance**0.5)
    assert (result.difference, result.df) == pytest.approx((difference, df))
    assert (result.low, result.high) == pytest.approx(spread.interval(0.95))
    p = result.p_these_raters if result.p is None else result.p
    assert p == pytest.approx(2 * min(spread.cdf(0), spread.sf(0)))


@given(st.integers(0, 10**6), st.sampled_from(KEYS), st.sampled_from(LEVELS), st.booleans())
def test_against_a_brute_force_jackknife(seed, key, level, same_people):
    rng = np.random.default_rng(seed)
    names = ("ABCD", "ABCD") if same_people else ("ABCD", "VWXYZ")
    sides = arm(rng, names[0], range(21), present=0.8), arm(rng, names[1], range(3, 24), 0.4, 0.8)

    def difference(task=None, rater=None):
        kept = (
            [r for r in s if 3 <= r[0] < 21 and r[0] // 3 != task and r[1] != rater] for s in sides
        )
        a, b = (coefficient(from_rows(k, categories=range(4)), key, level).value for k in kept)
        return a - b

    terms = [jackknife([difference(task=task) for task in range(1, 7)])]
    terms += [jackknife([difference(rater=rater) for rater in people]) for people in set(names)]
    result = compare(*map(clustered, sides), key, level)
    assert (result.n_items, result.n_tasks, result.general) == (18, 6, True)
    assert result.n_raters_on_both_sides == 4 * same_people
    assert_tested(result, difference(), terms)


def test_someone_on_both_sides_is_left_out_of_both_at_once():
    rng = np.random.default_rng(1)
    sides = arm(rng, "ABCD"), arm(rng, "CDEF")

    def moves(rows, people):
        rest = [from_rows([row for row in rows if row[1] != rater]) for rater in people]
        values = np.array([coefficient(each, "percent").value for each in rest])
        return dict(zip(people, values - values.mean(), strict=True))

    a, b = moves(sides[0], "ABCD"), moves(sides[1], "CDEF")
    variance = 3 / 4 * sum((a.get(rater, 0) - b.get(rater, 0)) ** 2 for rater in "ABCDEF")
    assert compare(*map(from_rows, sides), "percent").se_raters ** 2 == pytest.approx(variance)


@pytest.mark.parametrize("key", COEFFICIENTS)
def test_two_annotators_a_side_get_an_interval_over_items_and_no_verdict(key):
    rng = np.random.default_rng(2)
    sides = arm(rng, "AB", range(60), 0.95), arm(rng, "CD", range(60), 0.3)

    def difference(item=None):
        a, b = (coefficient(from_rows([r for r in s if r[0] != item]), key).value for s in sides)
        return a - b

    result = compare(*map(from_rows, sides), key)
    assert_tested(result, difference(), [jackknife([difference(item) for item in range(60)])])
    assert result.low > 0
    assert (result.p, result.verdict, result.general) == (None, None, False)
    assert result.sentence("a", "b").startswith("No general verdict")
    assert "these annotators only" in result.sentence("a", "b")


def test_one_annotator_in_every_pair_allows_no_verdict():
    rng = np.random.default_rng(3)
    led = [row for n, other in enumerate("BCD") for row in arm(rng, "A" + other, range(n, 18, 3))]
    result = compare(from_rows(led), from_rows(arm(rng, "XYZ")))
    assert result.verdict is None
    assert "these annotators only" in result.reason


def test_either_sides_tasks_hold_for_both():
    rng = np.random.default_rng(4)
    a, b = arm(rng, "ABC"), arm(rng, "XYZ")
    assert compare(from_rows(a), clustered(b)).se == pytest.approx(
        compare(clustered(b), clustered(a)).se
    )


def test_both_sides_get_the_same_categories():
    a, b = from_grid([(0, 0), (1, 1), (0, 1)]), from_grid([(0, 0), (2, 2), (0, 2)])
    result = compare(a, b, "gwet_ac1")
    assert (result.categories, result.difference) == ([0, 1, 2], pytest.approx(0))
    assert result.second.prevalence == [0.5, 0, 0.5]
    up, down = (from_grid([("a", "b")], categories=order) for order in ("ab", "ba"))
    with pytest.raises(InputError, match="order is unknown"):
        compare(up, down, level="ordinal")


@pytest.mark.parametrize("key", COEFFICIENTS)
@given(*[grids(st.integers(1, 4), st.sampled_from([0, 0, 1, np.nan]))] * 2)
def test_every_comparison_has_a_verdict_or_a_reason(key, a, b):
    a, b = from_grid(a), from_grid(b)
    single = [side.where(side.rater == 0) for side in (a, b)]
    for result in (compare(a, b, key), compare_raters(*single, b, key)):
        json.dumps(result.as_dict(), allow_nan=False)
        assert result.reason or (result.verdict and result.low < result.difference < result.high)
        assert "None" not in result.sentence("a", "b")


@pytest.mark.parametrize("key", COEFFICIENTS)
@pytest.mark.parametrize("names", ["A", "ABCD"])
def test_two_models_against_the_same_people(key, names):
    rng = np.random.default_rng(5)
    people = arm(rng, names, range(33), present=0.7)
    models = [arm(rng, "M", range(30), accuracy) for accuracy in (0.9, 0.5)]

    def difference(task=None, rater=None):
        kept = [row for row in people if row[0] < 30 and row[0] // 3 != task and row[1] != rater]
        said = [{item: label for item, _, label in model} for model in models]
        pairs = ([(labels[item], label) for item, _, label in kept] for labels in said)
        a, b = (coefficient(from_grid(grid), key, "ordinal").value for grid in pairs)
        return a - b

    terms = [jackknife([difference(task=task) for task in range(10)])]
    if len(names) > 1:
        terms.append(jackknife([difference(rater=rater) for rater in names]))
    result = compare_raters(*map(from_rows, models), clustered(people), key, "ordinal")
    assert_tested(result, difference(), terms)
    assert result.verdict is not None
    assert result.general == (len(names) > 1)


@settings(max_examples=10)
@given(st.lists(st.floats(-4, 4), min_size=2, max_size=6))
def test_holms_intervals_and_verdicts_follow_its_p_values(statistics):
    rng = np.random.default_rng(6)
    base = compare(from_rows(arm(rng, "ABC")), from_rows(arm(rng, "XYZ")))
    p = 2 * stats.t.sf(np.abs(statistics), 30)
    family = [
        replace(base, difference=t, se=1.0, df=30.0, p=each)
        for t, each in zip(statistics, p, strict=True)
    ]
    nothing = compare(*[Ratings.from_columns([], [], [])] * 2)
    *corrected, last = holm([*family, nothing])
    rejected, adjusted, *_ = multipletests(p, method="holm")
    assert last == nothing
    assert [each.p_adjusted for each in corrected] == pytest.approx(adjusted)
    assert [each.verdict != "unclear" for each in corrected] == list(rejected)
    assert [each.low * each.high > 0 for each in corrected] == list(rejected)
