"""Agreement between raters, on arrays and without Django.

>>> from agreement import Ratings, coefficients
>>> ratings = Ratings.from_columns([1, 1, 2, 2], ["A", "B", "A", "B"], ["no", "no", "no", "yes"])
>>> coefficients(ratings)["percent"].value
0.5
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agreement.estimate import Estimate as Estimate
    from agreement.measures import coefficients as coefficients
    from agreement.pairs import Pairs as Pairs
    from agreement.pairs import pairwise_kappa as pairwise_kappa
    from agreement.ratings import Ratings as Ratings

LEVELS = ("nominal", "ordinal", "interval", "ratio")
COEFFICIENTS = ("percent", "cohen_kappa", "fleiss_kappa", "gwet_ac1", "krippendorff_alpha")

# Loaded on first use, so that a web process can count votes without NumPy.
_MODULES = {
    "Estimate": "estimate",
    "Pairs": "pairs",
    "Ratings": "ratings",
    "coefficients": "measures",
    "pairwise_kappa": "pairs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
