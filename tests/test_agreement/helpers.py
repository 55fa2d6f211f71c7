import numpy as np
from hypothesis import strategies as st

from agreement import Ratings

# Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability": 4 raters, 12 units.
KRIPPENDORFF = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
KRIPPENDORFF_ROWS = [
    (unit + 1, rater, int(values[unit]))
    for unit in range(12)
    for rater, values in KRIPPENDORFF.items()
    if values[unit] != "."
]


def from_rows(rows, **options):
    return Ratings.from_columns(*zip(*rows, strict=True), **options)


def from_grid(grid, **options):
    """A row for each item and a column for each rater; None or NaN where there is no label."""
    rows = [(i, r, label) for i, labels in enumerate(grid) for r, label in enumerate(labels)]
    return from_rows(rows, **options)


def grids(raters, labels):
    return raters.flatmap(
        lambda n: st.lists(st.lists(labels, min_size=n, max_size=n), min_size=3, max_size=25)
    ).map(lambda grid: np.array(grid, dtype=float))
