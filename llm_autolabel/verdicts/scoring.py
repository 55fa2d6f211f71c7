"""Models against a reference on one class, on the items that all of them labelled."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotation.verdicts import Verdict
from criteria import Outcome, Value
from llm_autolabel.verdicts.choosing import choose_class, choose_contest, choose_models, facing
from llm_autolabel.verdicts.judged import Judged
from reports.against_people import voice_name, voice_of
from reports.ask import Ask
from reports.columns import Column
from reports.reading import CHUNK
from reports.sources import Kind, Source

SPLITS = {
    "unanimous": "Unanimous",
    "clear": "Two thirds or more",
    "narrow": "Under two thirds",
    "single": "One vote only",
}
Mask = NDArray[np.bool_]


@dataclass(eq=False)
class Scoring:
    ask: Ask
    outcome: Outcome
    reference: Source
    models: list[Judged]
    positive: Value

    @classmethod
    def asked(cls, ask: Ask) -> Self | None:
        if not (contest := choose_contest(ask)):
            return None
        name, sources, judges = contest
        by_key = {s.key: s for s in sorted(judges, key=lambda each: each.kind != Kind.GOLD)}
        options = {key: voice_name(source) for key, source in by_key.items()}
        reference = by_key[ask.one("people", "Against", options)]
        outcome = reference.outcomes[name]
        models = choose_models(ask, facing(sources, reference, name), name)
        return cls(ask, outcome, reference, models, choose_class(ask, outcome))

    @property
    def query(self) -> dict[str, Any]:
        sets = [model.source.key for model in self.models]
        chosen = {"outcome": self.outcome.name, "people": self.reference.key, "sets": sets}
        return chosen | {"class": self.positive}

    @cached_property
    def decided(self) -> Column:
        """The reference's labels. A tied item has none."""
        return voice_of(self.ask, self.reference, self.outcome.name)

    @cached_property
    def truth(self) -> Column:
        common = reduce(np.intersect1d, (model.voice.item for model in self.models))
        return self.decided.where(np.isin(self.decided.item, common))

    @property
    def n_tied(self) -> int:
        labels = self.ask.labels(self.reference)
        voted = labels if self.reference.kind == Kind.GOLD else labels.column(self.outcome.name)
        return len(np.unique(voted.item)) - len(self.decided)

    def said(self, model: Judged) -> NDArray[np.object_]:
        return model.voice.value[np.isin(model.voice.item, self.truth.item)]

    def errors(self, model: Judged) -> dict[str, Mask]:
        """The rows of `truth` that it got wrong: by kind, and by the keys of `SPLITS`."""
        is_in, called = self.truth.value == self.positive, self.said(model) == self.positive
        kinds = {"false_positives": called & ~is_in, "false_negatives": is_in & ~called}
        return kinds | {key: (is_in != called) & (self.splits == key) for key in SPLITS}

    @cached_property
    def splits(self) -> NDArray[np.str_]:
        """For each row of `truth`, how many of the annotators gave that label."""
        votes, truth = self._votes(), self.truth
        rows = zip(truth.item.tolist(), truth.value, strict=True)
        return np.array([_split(votes[item], value) for item, value in rows], np.str_)

    def _votes(self) -> Mapping[int, Mapping[Value, int]]:
        """A gold set's are as they stood when it was sealed."""
        if self.reference.kind == Kind.GOLD:
            rows = self.reference.counted().values_list("item", "detail").iterator(CHUNK)
            return {item: Verdict.stored(None, detail).votes for item, detail in rows if detail}
        column = self.ask.labels(self.reference).column(self.outcome.name)
        return dict(column.ratings(self.outcome).votes())


def _split(votes: Mapping[Value, int], value: Value) -> str:
    own, total = votes.get(value, 0), sum(votes.values())
    if total < 2:
        return "single"
    return "unanimous" if own == total else "clear" if 3 * own >= 2 * total else "narrow"
