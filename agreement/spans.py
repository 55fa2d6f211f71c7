"""How far the passages that raters marked overlap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement.estimate import Estimate, Result, mean_share
from agreement.ratings import Codes, Floats, Ratings
from tabular.errors import InputError

Spans = Iterable[Sequence[int]]

NOTHING_MARKED = "Nobody marked anything on an item that two raters answered."
NEVER_TWO = "On no item did two raters both mark something."


@dataclass(frozen=True)
class SpanOverlap(Result):
    """An item's overlap is the chance that a character which one rater marked was marked by
    another rater too. For two raters it is their F1 (Dice) on characters.

    `overlap` is its mean over the `n_items` with two answers or more, less the `n_unmarked` on
    which nobody marked anything: those have no passage to agree on, and count as neither 0 nor 1.
    Marking nothing where another marked something is a disagreement. `among_markers` leaves such
    answers out, and so tells where from whether; it is over the `n_marked_by_two` items.
    Neither is corrected for chance.
    """

    overlap: Estimate
    among_markers: Estimate
    n_items: int
    n_unmarked: int
    n_marked_by_two: int
    n_repeats: int


def span_overlap(
    items: Iterable[Any],
    raters: Iterable[Any],
    spans: Iterable[Spans | None],
    *,
    clusters: Iterable[Any] | None = None,
) -> SpanOverlap:
    """The columns have a row for each answer, as in `Ratings.from_columns`.

    An answer is its (start, end) offsets, the end excluded: empty where the rater marked nothing,
    None where they were not asked. Spans of one answer that overlap count once.
    """
    marks = list(spans)
    numbers = [None if answer is None else row for row, answer in enumerate(marks)]
    answers = Ratings.from_columns(
        items, raters, numbers, categories=range(len(marks)), clusters=clusters
    )
    given = [
        (answer, start, end)
        for answer, row in enumerate(answers.label.tolist())
        for start, end in marks[row] or ()
    ]
    answer, start, end = np.array(given, dtype=np.intp).reshape(-1, 3).T
    if (wrong := np.flatnonzero((start < 0) | (end < start))).size:
        item = answers.items[answers.item[answer[wrong[0]]]]
        raise InputError(
            f"On item “{item}”, a span runs from {start[wrong[0]]} to {end[wrong[0]]}."
        )

    answer, start, end, _ = _pieces(answer, start, end)
    item, start, end, depth = _pieces(answers.item[answer], start, end)
    marked = np.bincount(item, depth * (end - start), answers.n_items)
    matched = np.bincount(item, depth * (depth - 1) * (end - start), answers.n_items)
    size = np.bincount(answers.item)
    markers = np.bincount(answers.item[np.unique(answer)], minlength=answers.n_items)
    cluster = answers.item_cluster

    def mean(name: str, raters: Codes, if_empty: str) -> Estimate:
        rows = (raters > 1) & (marked > 0)
        shares: Floats = matched[rows] / (marked[rows] * (raters[rows] - 1.0))
        return mean_share(name, shares, cluster[rows], if_empty)

    return SpanOverlap(
        overlap=mean("Overlap of marked text", size, NOTHING_MARKED),
        among_markers=mean("Overlap among those who marked text", markers, NEVER_TWO),
        n_items=answers.n_shared_items,
        n_unmarked=int(np.count_nonzero((size > 1) & (markers == 0))),
        n_marked_by_two=int(np.count_nonzero(markers > 1)),
        n_repeats=answers.n_repeats,
    )


def _pieces(owner: Codes, start: Codes, end: Codes) -> tuple[Codes, Codes, Codes, Codes]:
    """Cut each owner's spans at all their ends: each covered piece, with its number of spans."""
    owners, places = np.tile(owner, 2), np.concatenate([start, end])
    order = np.lexsort((places, owners))
    owners, places = owners[order], places[order]
    depth = np.cumsum(np.repeat([1, -1], len(owner))[order])
    covered = np.flatnonzero((depth[:-1] > 0) & (np.diff(places) > 0))
    return owners[covered], places[covered], places[covered + 1], depth[covered]
