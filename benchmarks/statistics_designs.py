"""Simulated studies whose true values are known, for the tables in the docs and for the tests."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement import Estimate, Ratings
from agreement.classification import classification
from agreement.ppi import prevalence
from agreement.ratings import Codes, Floats
from agreement.simulation import Design

COMPARISONS = [
    Design(4, 200, 4, effect=0),
    Design(10, 100, 10, effect=0),
    Design(30, 400, 3, effect=0),
    Design(10, 100, 10, effect=0, spread=0, item_spread=0.15),
    Design(20, 50, 20, effect=0, spread=0.07, item_spread=0.15),
    Design(3, 400, 3, effect=0),
    Design(10, 5000, 3, effect=0),
    Design(10, 300, 3, effect=0, prevalence=0.1),
]


def as_ratings(arms: Any, rater: Codes, same_people: bool = False) -> list[Ratings]:
    """One simulated study's labels, arms × items × labels, as each arm's ratings."""
    item = np.repeat(np.arange(len(rater)), rater.shape[1])
    others = 0 if same_people else rater.max() + 1
    return [
        Ratings.from_columns(
            item, rater.ravel() + arm * others, labels.ravel() * 1, categories=[0, 1]
        )
        for arm, labels in enumerate(arms)
    ]


def guessers(
    rng: np.random.Generator,
    tasks: int,
    *,
    task_size: int = 1,
    raters: int = 2,
    accuracy: float = 0.75,
    prevalence: tuple[float, ...] = (0.5, 0.3, 0.2),
) -> tuple[Codes, Codes, Codes, Codes]:
    """Item, rater, label and task. Raters see the truth or guess, and a task has a difficulty."""
    item = np.repeat(np.arange(tasks * task_size), raters)
    task = item // task_size
    truth = rng.choice(len(prevalence), tasks * task_size, p=prevalence)[item]
    sees = rng.random(len(item)) < rng.beta(2 * accuracy, 2 * (1 - accuracy), tasks)[task]
    label = np.where(sees, truth, rng.choice(len(prevalence), len(item), p=prevalence))
    return item, np.arange(len(item)) % raters, label, task


@dataclass(frozen=True)
class Model:
    """A model that errs at these rates, checked by people on some tasks of alike items."""

    tasks: int
    prevalence: float
    misses: float
    false_alarms: float
    task_size: int = 1

    def draw(self, rng: np.random.Generator, more: int = 0) -> tuple[Floats, Floats, Codes]:
        """The truth, the model's label and the task, with `more` tasks at the end."""
        task = np.repeat(np.arange(self.tasks + more), self.task_size)

        def chance() -> Floats:
            """Uniform, and for half of the items that of their task."""
            shared = rng.random(self.tasks + more)[task]
            return np.where(rng.random(len(task)) < 0.5, shared, rng.random(len(task)))

        truth = chance() < self.prevalence
        wrong = chance() < np.where(truth, self.misses, self.false_alarms)
        return truth.astype(np.float64), (truth ^ wrong).astype(np.float64), task

    def coverage(self, rng: np.random.Generator, studies: int) -> dict[str, float]:
        """The share of intervals that held the true value. The model labels ten times as much."""
        hits, n = self.prevalence * (1 - self.misses), self.tasks * self.task_size
        called = hits + (1 - self.prevalence) * self.false_alarms
        held = defaultdict(list)
        for _ in range(studies):
            truth, said, task = self.draw(rng, more=9 * self.tasks)
            scores = classification(truth[:n], said[:n], 1, clusters=task[:n])
            truth[n:] = np.nan
            checks: list[tuple[Estimate, float]] = [
                (prevalence(truth, said, clusters=task).ppi, self.prevalence),
                (scores.precision, hits / called),
                (scores.recall, 1 - self.misses),
                (scores.f1, 2 * hits / (called + self.prevalence)),
            ]
            for estimate, true in checks:
                if estimate.low is not None and estimate.high is not None:
                    held[estimate.name].append(estimate.low <= true <= estimate.high)
        return {name: float(np.mean(each)) for name, each in held.items()}


MODELS = [
    Model(50, 0.3, 0.05, 0.02),
    Model(100, 0.1, 0.2, 0.1),
    Model(400, 0.3, 0.1, 0.15),
    Model(50, 0.3, 0.2, 0.1, task_size=6),
]
