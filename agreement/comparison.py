"""Is agreement higher on one side than on the other?

Sides differ in their people as well as in their instructions. So the variance of the difference
is the sum of a paired jackknife over tasks and a jackknife over people, which errs on the careful
side.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from agreement.counts import tally
from agreement.difference import SIGNIFICANCE, Comparison, Side, deviations, holm, t_test
from agreement.leave_out import without_items, without_raters
from agreement.measures import coefficient
from agreement.ratings import Codes, Floats, Ratings, is_number, positions_in
from tabular.errors import InputError

__all__ = ["Comparison", "compare", "compare_raters", "holm"]

Terms = list[tuple[float, float]]  # variances, each with its degrees of freedom

FEWEST_RATERS = 3
NOTHING_IN_COMMON = "They have not labelled any item in common."
THESE_ONLY = "The interval is over items, and holds for these annotators only."
TWO_RATERS = (
    f"With two annotators on a side, its instructions can't be told from its people. {THESE_ONLY}"
)
ONE_CARRIES = f"Without one of the annotators, a side's coefficient is undefined. {THESE_ONLY}"
FEW_PEOPLE = "The interval is over items, and holds against these reference labels only."
FEW_TASKS = "There is no interval: without one of the tasks, a side's coefficient is undefined."
NO_VARIATION = "There is no interval: the difference is the same whatever is left out."


def compare(
    first: Ratings, second: Ratings, key: str = "krippendorff_alpha", level: str = "nominal"
) -> Comparison:
    """The coefficient `key` of the first group less the second's, on the items that both labelled.

    Items and raters are matched by their ids. Someone on both sides is left out of both at once,
    and the items of a cluster are left out together. For several comparisons, see `holm`.
    """
    first, second = _on_one_scale([first, second], level)
    match = positions_in(first.items, second.items)
    common = np.bincount(match[match >= 0], minlength=first.n_items) > 0
    first, second = first.where(common[first.item]), second.where(match[second.item] >= 0)
    match = (np.cumsum(common) - 1)[match[match >= 0]]
    task = _tasks(first.item_cluster[match], second.item_cluster)
    tasks = task[np.argsort(match)], task

    sides = first, second
    twin = positions_in(first.raters, second.raters)
    a, b = (_side(side, key, level, side.n_raters, side.label) for side in sides)
    result = _begin(a, b, first.categories, task, int(np.count_nonzero(twin >= 0)))
    if result.difference is None:
        return result
    left = [without_items(side, key, level, unit) for side, unit in zip(sides, tasks, strict=True)]
    shared = [np.bincount(side.item) > 1 for side in sides]
    n_tasks = min(_count(unit[rows]) for unit, rows in zip(tasks, shared, strict=True))
    over_items = [(_variance(left[0] - left[1]), n_tasks - 1.0)]

    people = [_count(side.rater[rows[side.item]]) for side, rows in zip(sides, shared, strict=True)]
    if min(people) < FEWEST_RATERS:
        return _for_these_raters(_tested(result, over_items, [], TWO_RATERS))
    one, other = (deviations(without_raters(side, key, level)) for side in sides)
    if np.isnan(one).any() or np.isnan(other).any():
        return _for_these_raters(_tested(result, over_items, [], ONE_CARRIES))
    both = twin >= 0
    strata = [
        (np.delete(one, twin[both]), people[0], len(one)),
        (other[~both], people[1], len(other)),
        (one[twin[both]] - other[both], min(people), min(len(one), len(other))),
    ]
    over_raters = [(float(d @ d), (n - 1) * len(d) / of) for d, n, of in strata if len(d)]
    return _tested(result, over_items, over_raters, None)


def compare_raters(
    first: Ratings,
    second: Ratings,
    people: Ratings,
    key: str = "krippendorff_alpha",
    level: str = "nominal",
) -> Comparison:
    """Which of two single raters, such as two models, agrees more with the same people?

    `first` and `second` hold one label an item. Each is paired with every person's label on the
    items that all three have, and `key` is measured on those pairs. The clusters are those of
    `people`. With under three people (a gold set is one), the test is over items only.
    """
    if first.n_shared_items or second.n_shared_items:
        raise InputError("A single rater has one label an item, and one of these has more.")
    first, second, people = _on_one_scale([first, second, people], level)
    found = [positions_in(rater.items, people.items) for rater in (first, second)]
    common = np.minimum(*found) >= 0
    people = people.where(common[people.item])
    labels = [rater.label[at[common]] for rater, at in zip((first, second), found, strict=True)]
    sides = [_paired(label[people.item], people) for label in labels]
    task = np.unique(people.item_cluster, return_inverse=True)[1]

    a, b = (_side(side, key, level, 1, label) for side, label in zip(sides, labels, strict=True))
    result = _begin(a, b, people.categories, task, people.n_raters)
    if result.difference is None:
        return result

    def jackknife(unit: Codes) -> Terms:
        one, other = (without_items(side, key, level, unit) for side in sides)
        return [(_variance(one - other), len(one) - 1.0)]

    over_items = jackknife(task[people.item])
    over_people = jackknife(people.rater) if people.n_raters >= FEWEST_RATERS else []
    if not over_people or np.isnan(over_people).any():
        return _tested(result, over_items, [], FEW_PEOPLE)
    return _tested(result, over_items, over_people, None)


def _on_one_scale(groups: list[Ratings], level: str) -> list[Ratings]:
    """Gwet's coefficient and the weights depend on the categories, so all get the same list."""
    longest = max((group.categories for group in groups), key=len)
    if all(group.categories == longest for group in groups):
        return groups
    known = list(dict.fromkeys([*longest, *(c for group in groups for c in group.categories)]))
    if all(
        all(map(is_number, g.categories)) and g.categories == sorted(g.categories) for g in groups
    ):
        known.sort()
    elif level == "ordinal" and all(group.ordered for group in groups):
        places = [positions_in(longest, group.categories) for group in groups]
        if any((np.diff(place, prepend=-1) <= 0).any() for place in places):
            raise InputError("The sides list different categories, so their order is unknown.")
    return [group.with_categories(known) for group in groups]


def _tasks(one: Codes, other: Codes) -> Codes:
    """Number the items' tasks from 0. Items that either side has in one cluster stay together."""
    if not len(one):
        return one
    other = other + one.max() + 1
    size = int(other.max()) + 1
    # Here, since it loads SciPy's linear algebra, which no other coefficient needs.
    from scipy.sparse.csgraph import connected_components

    _, joined = connected_components(tally(one, other, (size, size)), directed=False)
    return np.unique(joined[one], return_inverse=True)[1]


def _paired(label: Codes, people: Ratings) -> Ratings:
    """An item for each person's label, with that label and the single rater's."""
    n = people.n_labels
    return replace(
        people,
        item=np.repeat(np.arange(n), 2),
        rater=np.tile([0, 1], n),
        label=np.column_stack([label, people.label]).ravel(),
        cluster=np.repeat(people.cluster, 2),
        items=list(range(n)),
        raters=[0, 1],
    )


def _side(ratings: Ratings, key: str, level: str, n_raters: int, label: Codes) -> Side:
    shares = np.bincount(label, minlength=len(ratings.categories)) / max(len(label), 1)
    return Side(coefficient(ratings, key, level), n_raters, len(label), shares.tolist())


def _begin(a: Side, b: Side, categories: list[Any], task: Codes, n_both: int) -> Comparison:
    result = Comparison(a, b, categories, len(task), _count(task), n_both)
    if not len(task):
        return replace(result, reason=NOTHING_IN_COMMON)
    if a.estimate.value is None:
        return replace(result, reason=f"On the first side: {a.estimate.reason}")
    if b.estimate.value is None:
        return replace(result, reason=f"On the second side: {b.estimate.reason}")
    return replace(result, difference=a.estimate.value - b.estimate.value)


def _tested(result: Comparison, items: Terms, raters: Terms, caveat: str | None) -> Comparison:
    if np.isnan(items).any():
        return replace(result, reason=FEW_TASKS)
    se, df, p = map(float, t_test(result.difference, items + raters))
    if se < 1e-9:
        return replace(result, reason=NO_VARIATION)
    return replace(
        result,
        p=p,
        se=se,
        df=df,
        se_items=items[0][0] ** 0.5,
        se_raters=sum(variance for variance, _ in raters) ** 0.5 if raters else None,
        general=bool(raters),
        reason=caveat,
    ).at(SIGNIFICANCE)


def _for_these_raters(result: Comparison) -> Comparison:
    return replace(result, p=None, p_these_raters=result.p, verdict=None)


def _variance(left_out: Floats) -> float:
    return float(np.square(deviations(left_out)).sum())


def _count(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))
