"""What can be voted on: one label set's labels on one outcome."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import Arm, Label, LabelSet, Study
from criteria import Outcome, Value
from tabular.errors import InputError, did_you_mean

Kind = LabelSet.Kind
Votes = dict[Value, int]
CHUNK = 5000


@dataclass(frozen=True)
class Ballot:
    """`arm` has the rubric that describes the outcome, and with which ties are broken."""

    study: Study
    source: LabelSet
    outcome: Outcome
    arm: Arm

    def as_params(self) -> dict[str, Any]:
        """For a job, which gets it back with `ballot_in`."""
        return {"study": self.study.pk, "source": self.source.pk, "outcome": self.outcome.name}

    def labels(self) -> QuerySet[Label]:
        return self.study.counted_labels(self.source)

    def read(self, labels: QuerySet[Label], *columns: str) -> Iterator[tuple[Any, ...]]:
        """Each label's columns, and last its value: None where it was not asked."""
        name = self.outcome.name
        value_in = lru_cache(4096)(lambda text: json.loads(text).get(name))
        for row in labels.values_list(*columns, as_text("values")).iterator(CHUNK):
            yield *row[:-1], value_in(row[-1])

    def given(self, labels: QuerySet[Label]) -> Iterator[tuple[int, list[Value | None]]]:
        """Each item with the values that it got, for labels that are in order of item."""
        for item, rows in groupby(self.read(labels, "item_id"), itemgetter(0)):
            yield item, [value for _, value in rows]

    def votes_on(self, item: int) -> Votes:
        return count(value for (value,) in self.read(self.labels().filter(item=item)))


def count(values: Iterable[Value | None]) -> Votes:
    votes: Votes = {}
    for value in values:
        if value is not None:
            votes[value] = votes.get(value, 0) + 1
    return votes


def as_text(field: str) -> Cast:
    """A JSON column unparsed. Many labels have the same text, so it pays to cache the parsing."""
    return Cast(field, TextField())


def ballots_of(study: Study) -> list[Ballot]:
    """For each arm and imported set of raters, each of its outcomes, with the default first."""
    arms = {arm.pk: arm for arm in study.arms.select_related("rubric")}
    rubrics = [arm.rubric.parsed for arm in arms.values()]

    def standing(name: str) -> tuple[int, int]:
        """An outcome that is the main one of more arms, or that more arms have, comes earlier."""
        mains = sum(name == rubric.main_outcome for rubric in rubrics)
        return -mains, -sum(name in rubric.outcomes for rubric in rubrics)

    ballots = []
    for source in study.label_sets().filter(study=study, kind__in=[Kind.PEOPLE, Kind.IMPORT]):
        found: dict[str, Ballot] = {}
        for arm in [arms[source.arm_id]] if source.arm_id else arms.values():
            for name, outcome in arm.rubric.parsed.outcomes.items():
                if source.outcome in ("", name):
                    found.setdefault(name, Ballot(study, source, outcome, arm))
        ballots += [found[name] for name in sorted(found, key=standing)]
    return ballots


def find_ballots(study: Study, source: str | None, outcome: str | None) -> list[Ballot]:
    """One for each source that has labels (or for all, if none has), or for the one of that name.
    With no outcome named, each has its default."""
    ballots = ballots_of(study)
    if not ballots:
        raise InputError("A vote needs a choice, a scale or a derived value. No rubric has one.")
    if source is not None:
        names = [ballot.source.name for ballot in ballots]
        if not (ballots := [ballot for ballot in ballots if ballot.source.name == source]):
            hint = did_you_mean(source, names)
            raise InputError(f"“{study}” has no arm or imported set “{source}”. {hint}")
    if outcome is not None:
        names = [ballot.outcome.name for ballot in ballots]
        if not (ballots := [ballot for ballot in ballots if ballot.outcome.name == outcome]):
            raise InputError(f"There is no outcome “{outcome}”. {did_you_mean(outcome, names)}")
    ballots = [next(own) for _, own in groupby(ballots, lambda ballot: ballot.source)]
    return [ballot for ballot in ballots if ballot.labels().exists()] or ballots


def find_ballot(study: Study, source: str | None = None, outcome: str | None = None) -> Ballot:
    first, *others = find_ballots(study, source, outcome)
    if others:
        names = ", ".join(ballot.source.name for ballot in [first, *others])
        raise InputError(f"Name an arm or an imported set with --from: {names}.")
    return first


def ballot_in(params: Mapping[str, Any]) -> Ballot:
    if study := Study.objects.live().filter(pk=params["study"]).first():
        return get_ballot(study, params["source"], params["outcome"])
    raise InputError("The study was deleted.")


def get_ballot(study: Study, source: int, outcome: str) -> Ballot:
    for ballot in ballots_of(study):
        if (ballot.source.pk, ballot.outcome.name) == (source, outcome):
            return ballot
    raise InputError("These labels, or that outcome of them, are not in the study.")
