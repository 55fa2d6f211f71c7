"""A label set's stored answers, ready to be read or scored in many ways."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agreement import Ratings
from agreement.ratings import encode, positions_in
from criteria import Outcome, Rubric
from reports.ask import Ask
from reports.choosing import choose_set, with_outcomes
from reports.diagnosis.criterion import criteria_of
from reports.sources import Kind, Source


class Sheets:
    """`answers` are the distinct answers to the questions with set options, which are few."""

    def __init__(self, ask: Ask, source: Source) -> None:
        assert source.rubric is not None
        self.source, self.rubric = source, source.rubric
        self.labels = labels = ask.labels(source, "answers")
        names = list({criterion.question.name: None for criterion in criteria_of(self.rubric)})
        codes = encode(repr(list(map(record.get, names))) for record in labels.records)[0]
        self.answers = list(dict(zip(codes.tolist(), labels.records, strict=True)).values())
        self._base = Ratings.from_columns(
            labels.item,
            labels.rater,
            codes[labels.record],
            categories=range(len(self.answers)),
            clusters=labels.task,
        )

    def ratings(self, values: Sequence[Any], outcome: Outcome | None = None) -> Ratings:
        """`values` has one for each of `answers`. Labels that get None are left out."""
        known = list((outcome and outcome.categories) or sorted(set(values) - {None}))
        label = positions_in(known, list(values))[self._base.label]
        return replace(self._base, label=label, categories=known).where(label >= 0)


def with_answers(ask: Ask) -> list[Source]:
    """The label sets whose raters answered a rubric's questions, the fullest rubrics first."""
    found = [
        (source, len(criteria_of(source.rubric)))
        for source in with_outcomes(ask.sources)
        if source.rubric and source.kind != Kind.GOLD and not source.label_set.outcome
    ]
    return [source for source, _ in sorted(found, key=lambda f: (not f[0].is_group, -f[1]))]


def choose_label(ask: Ask, sources: Sequence[Source]) -> tuple[Source, Rubric, Outcome]:
    """A label set, its rubric, and the outcome that counts as its final label."""
    source = choose_set(ask, sources, "sets")
    assert source.rubric is not None
    options = {name: outcome.label for name, outcome in source.outcomes.items()}
    name = ask.one("outcome", "Final label", options, source.rubric.main_outcome or "")
    return source, source.rubric, source.outcomes[name]
