"""Confusion matrices and span overlap, against listing every pair."""

import json
from collections import defaultdict
from itertools import permutations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agreement.confusion import confusion, items_in_cell
from agreement.spans import span_overlap
from tabular.errors import InputError
from tests.test_agreement.helpers import from_grid, grids


@pytest.mark.parametrize("who", [(), (0,), (2, 0)])
@given(grids(st.just(4), st.sampled_from([0, 1, 2, np.nan])))
def test_confusion(who, grid):
    grid = np.vstack([grid, [0, 1, 2, 2]])
    counts, items = np.zeros((3, 3)), defaultdict(set)
    for item, labels in enumerate(grid):
        said = {rater: int(label) for rater, label in enumerate(labels) if not np.isnan(label)}
        pairs = [pair for pair in permutations(said, 2) if pair[: len(who)] == who]
        for a, b in pairs:
            counts[said[a], said[b]] += 1 / sum(first == a for first, _ in pairs)
            items[said[a], said[b]].add(item)
    ratings = from_grid(grid)
    result = confusion(ratings, *who)
    assert result.counts == pytest.approx(counts)
    assert result.n_items == len(set().union(*items.values()))
    for row, column in product(range(3), repeat=2):
        assert items_in_cell(ratings, row, column, *who) == sorted(items[row, column])
        assert result.item_counts[row][column] == len(items[row, column])


def test_confusion_gives_its_reason():
    assert "in common" in confusion(from_grid([(1, None), (None, 1)]), 0, 1).reason
    assert "up to 101" in confusion(from_grid(np.arange(200).reshape(-1, 2))).reason


def by_hand(rows, markers_only):
    answers = defaultdict(dict)
    for item, rater, spans in rows:
        if spans is not None:
            answers[item].setdefault(rater, {c for start, end in spans for c in range(start, end)})
    shares = []
    for marks in answers.values():
        pairs = list(permutations([m for m in marks.values() if m or not markers_only], 2))
        if marked := sum(len(a) for a, _ in pairs):
            shares.append(sum(len(a & b) for a, b in pairs) / marked)
    return shares


def assert_as_by_hand(rows):
    result = span_overlap(*zip(*rows, strict=True))
    json.dumps(result.as_dict(), allow_nan=False)
    everyone, markers = by_hand(rows, False), by_hand(rows, True)
    assert result.n_items - result.n_unmarked == len(everyone)
    assert result.n_marked_by_two == len(markers)
    for estimate, shares in ((result.overlap, everyone), (result.among_markers, markers)):
        assert estimate.value == (pytest.approx(np.mean(shares)) if shares else None)
        if len(shares) > 1:
            assert estimate.se == pytest.approx(np.std(shares, ddof=1) / len(shares) ** 0.5)
        else:
            assert estimate.reason
    return result


SPANS = st.none() | st.lists(st.tuples(*[st.integers(0, 12)] * 2).map(sorted), max_size=3)


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("ABCD"), SPANS), min_size=1))
def test_span_overlap(rows):
    assert_as_by_hand(rows)


def test_two_raters_overlap_is_their_f1_and_unmarked_items_count_for_nothing():
    result = span_overlap([1, 1, 2, 2], "ABAB", [[(0, 4)], [(2, 8)], [], []])
    assert (result.overlap.value, result.n_unmarked) == (2 * 2 / (4 + 6), 1)
    assert "Nobody marked" in span_overlap([1, 1], "AB", [[], []]).overlap.reason
    with pytest.raises(InputError, match="runs from 5 to 2"):
        span_overlap([1], "A", [[(5, 2)]])


def test_toxic_spans(real_data):
    spans = defaultdict(list)
    marked = pl.read_csv(real_data / "toxic_spans/spans.csv").select("annotation", "start", "end")
    for annotation, *span in marked.rows():
        spans[annotation].append(span)
    answers = pl.read_csv(real_data / "toxic_spans/annotations.csv")
    rows = [
        (*row, spans[key]) for key, *row in answers["annotation", "comment_id", "worker"].rows()
    ]
    result = assert_as_by_hand(rows)
    assert (result.n_items, result.n_repeats) == (16_100, 1)
    assert (result.overlap.value, result.n_unmarked) == (pytest.approx(0.3188, abs=1e-4), 601)
