"""Arithmetic on shares, for numbers and arrays alike. It loads no SciPy."""

from typing import Any

import numpy as np

from agreement.ratings import Floats


def divide(above: Any, below: Any) -> Floats:
    """A quotient that is NaN where `below` is not positive."""
    return np.asarray(above / np.where(below > 0, below, np.nan), dtype=np.float64)


def score_interval(share: Any, pull: Any) -> tuple[Any, Any]:
    """Wilson's interval, where `pull` is z² / n. Rounding never leaves the share outside it."""
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = np.maximum(centre - reach, 0.0), np.minimum(centre + reach, 1.0)
    return np.minimum(low, share), np.maximum(high, share)
