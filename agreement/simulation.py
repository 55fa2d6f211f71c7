"""Simulated studies with two arms and yes-or-no labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agreement.estimate import Result
from agreement.ratings import Codes
from tabular.errors import InputError

MOST_LABELS = 50_000


@dataclass(frozen=True)
class Design(Result):
    """Two arms of `annotators` people each give `labels_per_item` labels to the same `items`.

    A share `prevalence` of the items is truly "yes". A label is right with a chance that is
    `accuracy`, plus `effect` in the first arm, plus a normal term for the annotator (SD `spread`)
    and one for the item in that arm (SD `item_spread`), kept within 0 to 1.
    """

    annotators: int
    items: int
    labels_per_item: int = 3
    prevalence: float = 0.5
    accuracy: float = 0.8
    spread: float = 0.09
    effect: float = 0.1
    item_spread: float = 0.0

    def __post_init__(self) -> None:
        labels = self.items * self.labels_per_item
        rules = {
            "Agreement needs 2 labels an item or more.": self.labels_per_item >= 2,
            "An arm needs as many annotators as an item has labels, or more.": (
                self.annotators >= self.labels_per_item
            ),
            "A plan needs 10 items or more.": self.items >= 10,
            f"A plan takes up to {MOST_LABELS:,} labels an arm, and this one has {labels:,}.": (
                labels <= MOST_LABELS
            ),
            "An arm can't have more annotators than labels.": self.annotators <= labels,
            "The prevalence is a share between 0 and 1, such as 0.3.": 0 < self.prevalence < 1,
            "The accuracy is a share from 0.5 (guessing) to 1.": 0.5 <= self.accuracy <= 1,
            "The accuracy plus the effect must be from 0.5 (guessing) to 1.": (
                0.5 <= round(self.accuracy + self.effect, 9) <= 1
            ),
            "A spread is a standard deviation of accuracy from 0 to 0.3.": (
                0 <= self.spread <= 0.3 and 0 <= self.item_spread <= 0.3
            ),
        }
        for message, holds in rules.items():
            if not holds:
                raise InputError(message)


def assign(design: Design, rng: np.random.Generator) -> Codes:
    """Items × labels: who gives each label. Teams are random, and all get about equal work."""
    teams = design.annotators // design.labels_per_item
    queues = np.tile(np.arange(design.annotators), (-(-design.items // teams), 1))
    rounds = rng.permuted(queues, axis=1)[:, : teams * design.labels_per_item]
    rater = rounds.reshape(-1, design.labels_per_item)[: design.items]
    return np.unique(rater, return_inverse=True)[1].reshape(rater.shape)


def simulate(
    design: Design, rater: Codes, studies: int, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Arms × studies × items × labels, with new items and new people in each study."""
    yes = rng.random((studies, design.items, 1)) < design.prevalence
    mean = design.accuracy + np.array([design.effect, 0]).reshape(2, 1, 1)
    people = rng.normal(mean, design.spread, (2, studies, design.annotators))
    chance = people.astype(np.float32).take(rater, axis=2)
    if design.item_spread:
        chance += rng.normal(0, design.item_spread, (2, studies, design.items, 1))
    return np.asarray((rng.random(chance.shape, dtype=np.float32) < chance) == yes)
