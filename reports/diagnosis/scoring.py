"""A label set's answers under one set of rules, and what differs under another."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement import Ratings
from agreement.vote import majority
from criteria import Rubric, Value
from criteria.answers import rescore
from reports.diagnosis.sheets import Sheets
from reports.measuring import measure, prevalence


class Scoring:
    def __init__(self, sheets: Sheets, rubric: Rubric) -> None:
        self.sheets, self.rubric = sheets, rubric
        self._scores = [rescore(rubric, answers) for answers in sheets.answers]

    def values(self, name: str) -> list[Value | None]:
        return [scores.get(name) for scores in self._scores]

    def ratings(self, name: str) -> Ratings:
        return self.sheets.ratings(self.values(name), self.rubric.outcomes[name])

    def figures(self, name: str) -> dict[str, Any]:
        ratings, outcome = self.ratings(name), self.rubric.outcomes[name]
        return measure(ratings, outcome) | {"prevalence": prevalence(ratings, outcome)}


@dataclass(frozen=True)
class Changed:
    """`items` have a label that changes. The first `n_majorities` get another majority too."""

    n_labels: int
    items: list[int]
    n_majorities: int


def changed_labels(before: Scoring, after: Scoring, name: str) -> Ratings:
    """Gaining or losing a value is a change too."""
    pairs = zip(before.values(name), after.values(name), strict=True)
    return before.sheets.ratings([old != new or None for old, new in pairs])


def changes_between(before: Scoring, after: Scoring, name: str) -> Changed:
    changed = changed_labels(before, after, name)
    old, new = (
        {
            item: majority(votes)
            for item, votes in ratings.where(
                np.isin(ratings.items, changed.items)[ratings.item]
            ).votes()
        }
        for ratings in (before.ratings(name), after.ratings(name))
    )
    turned = {item for item in changed.items if old.get(item) != new.get(item)}
    items = sorted(changed.items, key=lambda item: item not in turned)
    return Changed(changed.n_labels, items, len(turned))
