from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agreement import Ratings
from agreement import causes as module
from agreement.causes import causes, most_contested
from agreement.pilot import accuracy_and_prevalence
from agreement.simulation import Design, assign, simulate

PROFILE = st.tuples(st.booleans(), st.booleans(), st.integers(0, 3))
RULES = [sum, lambda p: sum(p) >= 3, lambda p: p[0] and p[2] > 1, lambda p: sum(p) // 2]


def ratings_of(items, **options):
    rows = [(i, j, label) for i, labels in enumerate(items) for j, label in enumerate(labels)]
    known = sorted({label for *_, label in rows})
    return Ratings.from_columns(
        *([row[k] for row in rows] for k in range(3)), categories=known, **options
    )


def causes_of_pair(a, b, rule):
    def swapped(own, other, i):
        return tuple(other[j] if j == i else own[j] for j in range(3))

    return [
        i
        for i in range(3)
        if rule(swapped(a, b, i)) == rule(b) or rule(swapped(b, a, i)) == rule(a)
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(PROFILE, min_size=1, max_size=7), max_size=8),
    st.sampled_from(RULES),
    st.sampled_from([1, 5, 10**6]),
)
def test_causes_are_those_of_trying_every_swap_in_every_pair(items, rule, at_once):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "PAIRS_AT_ONCE", at_once)
        found = causes(ratings_of(items), rule)
    assert len(found.disagreeing) == len(items)
    for n, labels in enumerate(items):
        pairs = [
            causes_of_pair(a, b, rule) for a, b in combinations(labels, 2) if rule(a) != rule(b)
        ]
        assert found.disagreeing[n] == len(pairs)
        assert found.several[n] == pairs.count([])
        assert found.caused[:, n].tolist() == [sum(i in each for each in pairs) for i in range(3)]
        assert found.alone[:, n].tolist() == [pairs.count([i]) for i in range(3)]


def test_an_item_with_many_raters_does_not_swamp_the_share():
    crowd = [(0, 0)] * 50 + [(1, 0)] * 50
    found = causes(ratings_of([crowd, [(0, 0), (0, 1)]]), sum)
    assert found.caused.sum(axis=1).tolist() == [2500, 1]
    assert found.share(found.caused[0]).value == pytest.approx(2500 / (2500 + 4950))


def test_the_error_of_a_share_is_a_jackknifes_over_tasks():
    rng = np.random.default_rng(0)
    tasks = [[[tuple(p) for p in rng.integers(0, 2, (3, 3)).tolist()]] * 2 for _ in range(80)]

    def share(tasks):
        items = [item for task in tasks for item in task]
        found = causes(ratings_of(items, clusters=np.arange(3 * len(items)) // 6), RULES[0])
        return found.share(found.caused[0])

    left_out = [share(tasks[:i] + tasks[i + 1 :]).value for i in range(80)]
    assert share(tasks).se == pytest.approx(np.std(left_out) * 79**0.5, rel=0.03)


def test_without_disagreement_a_share_says_why_it_is_undefined():
    found = causes(ratings_of([[(0, 1), (1, 0)]]), sum)
    assert found.share(found.several).reason == "No two raters disagree on the label."


def test_even_splits_come_first_and_then_more_raters():
    items = [[0, 0, 1], [0, 1], [1, 1, 1], [0, 0, 1, 1], [0], [0, 0, 0, 1]]
    assert most_contested(ratings_of(items)) == [3, 1, 0, 5]
    assert most_contested(ratings_of([[1, 2], [0, 0, 2]]), "ordinal") == [1, 0]


def test_a_pilot_gives_back_the_design_that_made_it():
    design, rng = (
        Design(9, 10_000, prevalence=0.2, accuracy=0.85, spread=0),
        np.random.default_rng(0),
    )
    labels = simulate(design, assign(design, rng), 1, rng)[1, 0].astype(int).tolist()
    assert accuracy_and_prevalence(ratings_of(labels)) == pytest.approx((0.85, 0.2), abs=0.015)
    for useless in ([[0], [1]], [[0, 0], [1, 1]], [[0, 1], [1, 0]]):
        assert accuracy_and_prevalence(ratings_of(useless)) is None
