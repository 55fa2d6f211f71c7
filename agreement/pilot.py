"""A plan's accuracy and prevalence, guessed from labels that exist already."""

import math
from dataclasses import replace

import numpy as np

from agreement.distances import Nominal
from agreement.measures import item_disagreement
from agreement.ratings import Ratings


def accuracy_and_prevalence(ratings: Ratings) -> tuple[float, float] | None:
    """Those at which `simulation.Design` would disagree as often, and say "yes" as often.

    "Yes" is any label but the most frequent. None if the labels are too few or all agree, or if
    they are no better than guessing.
    """
    size = np.bincount(ratings.item)
    if not (size > 1).any():
        return None
    yes = (ratings.label != np.bincount(ratings.label).argmax()).astype(np.intp)
    two = replace(ratings, label=yes, categories=[0, 1])
    differing = float(item_disagreement(two, Nominal(2))[size > 1].mean())
    if not 0 < differing < 0.5:
        return None
    # Two labels differ with a chance of 2a(1 - a), and one is "yes" with pa + (1 - p)(1 - a).
    accuracy = (1 + math.sqrt(1 - 2 * differing)) / 2
    said = float((np.bincount(ratings.item, yes) / size)[size > 1].mean())
    return accuracy, min(max((said + accuracy - 1) / (2 * accuracy - 1), 0.0), 1.0)
