"""Ids that have been through pandas or a spreadsheet."""

from typing import TypeVar

import polars as pl

from tabular.cells import POINT_ZERO

Ids = TypeVar("Ids", pl.Expr, pl.Series)


def without_point_zero(ids: Ids) -> Ids:
    """7 for 7.0. For matching only: ids are stored as they were written."""
    return ids.str.replace(POINT_ZERO, "$1")
