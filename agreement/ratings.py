"""Who gave which label to which item, as one row of integer codes a label."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tabular.errors import InputError, did_you_mean

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Coded:
    """A column that is numbered already: positions in distinct values, none of them missing."""

    codes: Codes
    values: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.codes.tolist())


@dataclass(frozen=True, eq=False)
class Ratings:
    """Labels in long form, sorted by item and rater. Build it with `from_columns`.

    `item`, `rater` and `label` are positions in `items`, `raters` and `categories`. Rows with one
    `cluster` are resampled together.
    """

    item: Codes
    rater: Codes
    label: Codes
    cluster: Codes
    items: list[Any]
    raters: list[Any]
    categories: list[Any]
    ordered: bool
    n_repeats: int

    @classmethod
    def from_columns(
        cls,
        items: Iterable[Any],
        raters: Iterable[Any],
        labels: Iterable[Any],
        *,
        categories: Iterable[Any] | None = None,
        clusters: Iterable[Any] | None = None,
    ) -> Self:
        """Take columns of equal length. A label of None, NaN or "" is missing.

        Only a rater's first label on an item is used. `categories` are all possible labels, in
        order; without them, those that occur. `clusters` names each row's task.
        """
        given = {"item": items, "rater": raters, "label": labels, "cluster": clusters}
        columns = {name: encode(column) for name, column in given.items() if column is not None}
        if len({len(codes) for codes, _ in columns.values()}) > 1:
            lengths = ", ".join(f"{len(codes):,} {name}s" for name, (codes, _) in columns.items())
            raise InputError(f"The columns differ in length: {lengths}.")

        rows = np.flatnonzero(columns["label"][0] >= 0)
        for name, (codes, _) in columns.items():
            if (blank := rows[codes[rows] < 0]).size:
                raise InputError(f"The label at position {blank[0]} has no {name}.")
        item, item_ids = _select(*columns["item"], rows)
        rater, rater_ids = _select(*columns["rater"], rows)
        _, first = np.unique(item * len(rater_ids) + rater, return_index=True)
        item, rater = item[first], rater[first]
        label, seen = _select(*columns["label"], rows[first])

        cluster = item
        if clusters is not None:
            cluster = columns["cluster"][0][rows[first]]
            if (split := item[1:][(np.diff(item) == 0) & (np.diff(cluster) != 0)]).size:
                raise InputError(f"Item “{item_ids[split[0]]}” is in more than one cluster.")

        numeric = all(map(is_number, seen))
        if categories is None:
            known = sorted(seen) if numeric else _sorted_words(seen)
        else:
            known = list(categories)
        return cls(
            item=item,
            rater=rater,
            label=_positions(seen, known)[label],
            cluster=cluster,
            items=item_ids,
            raters=rater_ids,
            categories=known,
            ordered=numeric or categories is not None,
            n_repeats=len(rows) - len(first),
        )

    @property
    def n_items(self) -> int:
        return len(self.items)

    @property
    def n_raters(self) -> int:
        return len(self.raters)

    @property
    def n_labels(self) -> int:
        return len(self.label)

    @property
    def n_shared_items(self) -> int:
        """The items with two labels or more, on which raters can agree or differ."""
        return int(np.count_nonzero(np.bincount(self.item) > 1))

    @property
    def item_cluster(self) -> Codes:
        """The cluster of each of `items`."""
        return self.cluster[np.cumsum(np.bincount(self.item)) - 1]

    def where(self, keep: NDArray[np.bool_]) -> Self:
        """Only the rows that `keep` marks, with the same categories."""
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        item, items = _select(self.item, self.items, rows)
        rater, raters = _select(self.rater, self.raters, rows)
        label, cluster = self.label[rows], self.cluster[rows]
        return replace(
            self, item=item, rater=rater, label=label, cluster=cluster, items=items, raters=raters
        )

    def with_categories(self, categories: list[Any]) -> Self:
        """The same labels on a longer list of categories."""
        label = _positions(self.categories, categories)[self.label]
        return replace(self, label=label, categories=categories)

    def rows_of(self, rater: Any) -> NDArray[np.bool_]:
        """Marks the rows that hold this rater's labels."""
        if rater not in self.raters:
            hint = did_you_mean(str(rater), map(str, self.raters))
            raise InputError(f"There are no labels by the rater “{rater}”. {hint}")
        return np.asarray(self.rater == self.raters.index(rater))

    def without(self, raters: Iterable[Any]) -> Self:
        """The labels of everyone else."""
        keep = np.ones(self.n_labels, dtype=np.bool_)
        for rater in raters:
            keep &= ~self.rows_of(rater)
        return self.where(keep)

    def votes(self) -> Iterator[tuple[Any, dict[Any, int]]]:
        """Each item, in order of first appearance, with the count of each label that it got."""
        labels = iter(self.label.tolist())
        for item, size in zip(self.items, np.bincount(self.item).tolist(), strict=True):
            counts: dict[Any, int] = {}
            for _ in range(size):
                value = self.categories[next(labels)]
                counts[value] = counts.get(value, 0) + 1
            yield item, counts


def is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and math.isfinite(value)


def positions_in(known: list[Any], values: list[Any]) -> Codes:
    """Where each value stands in `known`, or -1."""
    position = {value: index for index, value in enumerate(known)}
    return np.array([position.get(value, -1) for value in values], dtype=np.intp)


def _is_missing(value: Any) -> bool:
    try:
        return bool(value is None or value != value or value == "")
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True


def encode(column: Iterable[Any]) -> tuple[Codes, list[Any]]:
    """Number a column's values by first appearance; a missing one gets -1."""
    if isinstance(column, Coded):
        return column.codes, column.values
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    code = dict.fromkeys(values, -1)
    distinct = [value for value in code if not _is_missing(value)]
    code.update(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(code.__getitem__, values), np.intp, len(values)), distinct


def numbered(keys: ArrayLike) -> Coded:
    """As `encode` with no sorting or hashing, for integers that lie as close as primary keys."""
    given = np.asarray(keys, np.intp)
    if not given.size:
        return Coded(given, [])
    slots, rows = given - given.min(), np.arange(given.size)
    first = np.full(slots.max() + 1, given.size)
    np.minimum.at(first, slots, rows)
    first = first[slots]
    is_first = first == rows
    return Coded((np.cumsum(is_first) - 1)[first], given[is_first].tolist())


def _select(codes: Codes, values: list[Any], rows: Codes) -> tuple[Codes, list[Any]]:
    """Keep some rows, and forget the values that only the others had."""
    codes = codes[rows]
    used = np.bincount(codes, minlength=len(values)) > 0
    if used.all():
        return codes, values
    return (np.cumsum(used) - 1)[codes], [values[i] for i in np.flatnonzero(used).tolist()]


def _sorted_words(labels: list[Any]) -> list[Any]:
    by_text: dict[str, Any] = {}
    for label in labels:
        if (other := by_text.setdefault(str(label), label)) is not label:
            raise InputError(f"The labels {other!r} and {label!r} differ only in type.")
    return [by_text[text] for text in sorted(by_text)]


def _positions(seen: list[Any], categories: list[Any]) -> Codes:
    position: dict[Any, int] = {}
    for index, category in enumerate(categories):
        if position.setdefault(category, index) != index:
            raise InputError(f"The category “{category}” is listed twice.")
    for value in seen:
        if value not in position:
            hint = did_you_mean(repr(value), map(repr, categories))
            raise InputError(f"The label {value!r} is not one of the categories. {hint}")
    return np.array([position[value] for value in seen], dtype=np.intp)
