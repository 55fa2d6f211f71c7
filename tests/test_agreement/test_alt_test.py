"""The alternative annotator test, against its definition written out item by item."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agreement.alt_test import alt_test
from tests.test_agreement.helpers import from_rows

VALUES = [1, 2, 3, 7]


def study(seed, model, people=(0.7,) * 4, items=60, present=0.85):
    rng = np.random.default_rng(seed)
    return [
        (item, rater, VALUES[item % 4 if rng.random() < accuracy else rng.integers(4)])
        for item in range(items)
        for rater, accuracy in [("gpt", model), *zip("ABCDE", people, strict=False)]
        if rng.random() < (0.3 if rater == "E" else present)
    ]


def wins(rows, person, level):
    """For each of the person's items, whether they win and whether the model does."""
    for item in {row[0] for row in rows}:
        said = {rater: label for each, rater, label in rows if each == item}
        if {person, "gpt"} < said.keys():
            own, model = said.pop(person), said.pop("gpt")
            a, b = (
                sum(
                    x == y if level == "nominal" else -(Fraction(x - y) ** 2) for y in said.values()
                )
                for x in (own, model)
            )
            yield a >= b, b >= a


@given(st.integers(0, 999), st.floats(0.3, 1), st.sampled_from(["nominal", "ordinal", "interval"]))
def test_against_the_definition(seed, accuracy, level):
    rows = study(seed, accuracy, (0.7,) * 5)
    result = alt_test(from_rows(rows), "gpt", 0.15, level)
    contests = [np.array(list(wins(rows, c.rater, level)), dtype=int) for c in result.raters]
    p = [stats.ttest_1samp(c[:, 0] - c[:, 1], 0.15, alternative="less").pvalue for c in contests]
    adjusted = stats.false_discovery_control(p, method="by")
    assert (sorted(c.rater for c in result.raters), result.n_skipped) == (list("ABCD"), 1)
    assert [c.p for c in result.raters] == pytest.approx(p)
    assert [c.p_adjusted for c in result.raters] == pytest.approx(adjusted)
    assert result.winning_rate == np.mean(adjusted <= 0.05)
    assert result.advantage_probability == pytest.approx(
        np.mean([c[:, 1].mean() for c in contests])
    )
    assert result.passed == (result.winning_rate >= 0.5)


def test_copies_of_an_item_in_one_task_add_no_certainty():
    rows = study(1, 0.7)
    copied = rows + [(item + 100, *rest) for item, *rest in rows]
    tasks = from_rows(copied, clusters=[row[0] % 100 for row in copied])
    once, twice = ([c.p for c in alt_test(r, "gpt", 0.1).raters] for r in (from_rows(rows), tasks))
    assert twice == pytest.approx(once)


@pytest.mark.parametrize(("epsilon", "passed"), [(0.1, True), (0, False)])
def test_a_model_that_always_ties(epsilon, passed):
    result = alt_test(from_rows(study(1, 1, (1, 1, 1))), "gpt", epsilon)
    assert (result.passed, result.advantage_probability) == (passed, 1)


def test_the_command(run):
    rows = study(2, 0.95)
    other = [(item, "llama", 1) for item in range(60)]
    options = "--model=gpt", "--epsilon=0.1", "--ignore=llama"
    result = json.loads(run("alt-test", rows + other, *options, "--json").stdout)
    expected = alt_test(from_rows(rows), "gpt", 0.1)
    assert (result["winning_rate"], result["passed"]) == (expected.winning_rate, True)
    assert result["advantage_probability"] == pytest.approx(expected.advantage_probability)
    assert run("alt-test", study(2, 0.1) + other, *options).stdout.startswith("“gpt” does not pass")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (study(1, 0.9), "--model=GPT --epsilon=0.1", "Did you mean “gpt”?"),
        (study(1, 0.9), "--model=gpt --epsilon=10", "from 0 to under 1"),
        (study(1, 0.9, (0.7, 0.7), present=1), "--model=gpt --epsilon=0.1", "Here 2 do."),
        (study(1, 0.9, items=29), "--model=gpt --epsilon=0.1", "each share 30 items"),
        (study(1, 0.9, ()), "--model=gpt --epsilon=0.1", "Here 0 do."),
    ],
)
def test_a_mistake_is_named(run, rows, options, message):
    result = run("alt-test", rows, *options.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
