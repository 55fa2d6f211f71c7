"""Where the raters of one label set part ways."""

from functools import cached_property
from typing import Any

import numpy as np

from agreement import Ratings
from agreement.causes import Causes, Profile, causes, most_contested
from agreement.measures import coefficients
from agreement.ratings import Floats
from agreement.spans import span_overlap
from criteria import Outcome, Spans, score
from reports.ask import Ask
from reports.diagnosis.criterion import Criterion, answers_from, criteria_behind, criteria_of
from reports.diagnosis.sheets import Sheets
from reports.measuring import prevalence
from reports.sources import Source

COEFFICIENTS = ("krippendorff_alpha", "gwet_ac1", "percent")


class Splits(Sheets):
    """Items are primary keys, and lists of them begin with the most contested."""

    def __init__(self, ask: Ask, source: Source, outcome: Outcome) -> None:
        super().__init__(ask, source)
        self.ask, self.outcome = ask, outcome
        self.criteria = criteria_of(self.rubric)
        self.behind = criteria_behind(self.rubric, outcome.name)
        self.marked = [q for q in self.rubric.questions if isinstance(q, Spans)]
        self._labels = [score(self.rubric, answers).get(outcome.name) for answers in self.answers]
        self.final = self.ratings(self._labels, outcome)

    @cached_property
    def contested(self) -> list[int]:
        return most_contested(self.final, self.outcome.level)

    @cached_property
    def causes(self) -> Causes:
        """Whoever has the final label has answered all that it is worked out from."""

        def label_of(profile: Profile) -> Any:
            return score(self.rubric, answers_from(self.behind, profile))[self.outcome.name]

        profiles = [
            None if label is None else tuple(each.value(answers) for each in self.behind)
            for answers, label in zip(self.answers, self._labels, strict=True)
        ]
        return causes(self.ratings(profiles), label_of)

    def on(self, criterion: Criterion) -> Ratings:
        return self.ratings(list(map(criterion.value, self.answers)), criterion.outcome)

    def split_on(self, criterion: Criterion) -> list[int]:
        return most_contested(self.on(criterion), criterion.outcome.level)

    def given(self, criterion: Criterion) -> list[int]:
        """The items on which anyone ticked a row, or gave a question's commonest answer."""
        ratings = self.on(criterion)
        wanted = 1 if criterion.row else np.bincount(ratings.label, minlength=1).argmax()
        return ratings.where(ratings.label == wanted).items

    def items_with(self, pairs: Floats) -> list[int]:
        """`pairs` is one of the arrays of `causes`."""
        wanted = {self.final.items[i] for i in np.flatnonzero(pairs).tolist()}
        return [item for item in self.contested if item in wanted]

    def marked_on(self, question: Spans) -> list[int]:
        """The shared items with a mark, and last those that everyone marked alike."""
        column = self.labels.derive(lambda answers: _marks(answers, question))
        ratings = Ratings.from_columns(column.item, column.rater, map(repr, column.value))
        alike = (
            item for item, votes in ratings.votes() if "[]" not in votes and max(votes.values()) > 1
        )
        return list(dict.fromkeys([*most_contested(ratings), *alike]))

    def agreement_on(self, criterion: Criterion) -> dict[str, Any]:
        ratings, level = self.on(criterion), criterion.outcome.level
        found = coefficients(ratings, level, COEFFICIENTS)
        return {
            "criterion": criterion.name,
            "level": level,
            "n_labels": ratings.n_labels,
            "n_shared_items": ratings.n_shared_items,
            "n_split_items": len(most_contested(ratings)),
            "coefficients": {key: estimate.as_dict() for key, estimate in found.items()},
            "prevalence": prevalence(ratings, criterion.outcome)["shares"],
        }

    def amount(self, pairs: Floats) -> dict[str, Any]:
        share = self.causes.share(pairs).as_dict()
        return {"n_pairs": int(pairs.sum()), "n_items": int((pairs > 0).sum()), "share": share}

    def overlap_on(self, question: Spans) -> dict[str, Any]:
        column = self.labels.derive(lambda answers: _marks(answers, question))
        found = span_overlap(column.item, column.rater, column.value, clusters=column.task)
        return {"question": question.name} | found.as_dict()

    def link(self, page: str = "contested", /, **query: Any) -> str:
        return self.ask.link(page, sets=self.source.key, outcome=self.outcome.name, **query)


def _marks(answers: dict[str, Any], question: Spans) -> list[tuple[int, int]] | None:
    marks = answers.get(question.name)
    return None if marks is None else [(mark["start"], mark["end"]) for mark in marks]
