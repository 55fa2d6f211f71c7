"""Sealing a gold set: its labels are written unseen, and one transaction publishes them."""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Callable, Mapping, MutableSequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import transaction
from django.db.models import Max

from annotation import deleting
from annotation.ballots import CHUNK, Ballot, count
from annotation.bulk import insert_labels, turn
from annotation.models import GoldSet, LabelSet, Rater, Study
from annotation.verdicts import ESTIMATED, MAJORITY, TIED, Judge, Verdict, value_type
from criteria import Value
from tabular.batches import transposed
from tabular.cells import cell_text
from tabular.errors import InputError

if TYPE_CHECKING:
    from agreement import Ratings

Kind, Method = LabelSet.Kind, GoldSet.Method
T = TypeVar("T")
Progress = Callable[[int, int], None]

BATCH = 2000


@dataclass(frozen=True, eq=False)
class Result:
    """One reading of a ballot, from which both the labels and the datasheet are made."""

    ballot: Ballot
    method: str
    ratings: "Ratings"
    verdicts: dict[int, Verdict]
    caveat: str = ""

    @property
    def counts(self) -> Counter[str]:
        return Counter(verdict.status for verdict in self.verdicts.values())


def aggregate(ballot: Ballot, method: str) -> Result:
    from agreement import Ratings
    from agreement.ratings import numbered

    items, tasks, raters = array("q"), array("q"), array("q")
    values: list[Value] = []
    labels = ballot.read(ballot.labels().order_by("item_id"), "item_id", "item__task", "rater_id")
    columns: list[MutableSequence[Any]] = [items, tasks, raters, values]
    for batch in transposed((row for row in labels if row[3] is not None), CHUNK):
        for column, cells in zip(columns, batch, strict=True):
            column.extend(cells)
    if not values:
        raise InputError(f"“{ballot.source}” has no labels on {ballot.outcome.name} that count.")
    ratings = Ratings.from_columns(
        numbered(items),
        numbered(raters),
        values,
        categories=ballot.outcome.categories,
        clusters=numbered(tasks),
    )
    judge, verdicts = Judge(ballot), {}
    # A majority follows from the votes alone, so items with like votes share one verdict.
    shared: dict[tuple[Value, ...], Verdict] = {}
    for item, own in groupby(zip(items, values, strict=True), itemgetter(0)):
        given = tuple(map(itemgetter(1), own))
        verdicts[item] = verdict = shared.get(given) or judge.verdict(item, count(given))
        if verdict.status == MAJORITY:
            shared[given] = verdict
    result = Result(ballot, method, ratings, verdicts)
    return result if method == Method.MAJORITY else _weighed(result)


def _weighed(vote: Result) -> Result:
    """The model is fitted to the votes alone. Where it favours no label, the vote stands."""
    from agreement.dawid_skene import dawid_skene

    fit = dawid_skene(vote.ratings)
    if not fit.n_rounds:
        raise InputError("Dawid–Skene needs items with three labels or more. Use the majority.")
    verdicts = {}
    for item, value, shares in zip(fit.items, fit.labels, fit.posterior.round(6), strict=True):
        verdict = vote.verdicts[item]
        if value is not None:
            verdict = Verdict(value, ESTIMATED, verdict.votes)
        posterior = {k: p for k, p in zip(fit.categories, shares.tolist(), strict=True) if p}
        verdicts[item] = verdict._replace(posterior=posterior)
    return replace(vote, verdicts=verdicts, caveat=fit.reason or "")


def check_ties(result: Result) -> None:
    if tied := result.counts[TIED]:
        raise InputError(
            f"{tied:,} {'item is' if tied == 1 else 'items are'} still tied. Break the ties on the"
            " Gold page, or choose “Seal with open ties” (--keep-ties in a terminal)."
        )


def seal(
    result: Result, datasheet: Mapping[str, Any], user_id: int | None, progress: Progress
) -> GoldSet:
    """The new gold set or, where one holds just the same already, that one."""
    ballot, outcome = result.ballot, result.ballot.outcome
    study, simulated = ballot.study, ballot.source.raters.filter(simulated=True)
    content = {
        "source": ballot.source,
        "method": result.method,
        "scale": {key: getattr(outcome, key) for key in ("name", "label", "level")}
        | {"labels": [[value, outcome.labels[value]] for value in outcome.categories or ()]},
        "checksum": checksum(result),
        "datasheet": json.loads(json.dumps(datasheet)),
    }
    for twin in study.gold_sets.filter(checksum=content["checksum"]):
        if all(getattr(twin, name) == value for name, value in content.items()):
            return twin
    holder = deleting.new_holder("a gold set that is being sealed")
    try:
        draft = holder.label_sets.create(kind=Kind.GOLD, outcome=outcome.name)
        rater = draft.raters.create(
            name=result.method,
            simulated=not set(result.ratings.raters).isdisjoint(simulated.in_bulk()),
        )
        _write(result, rater, progress)
        with transaction.atomic():
            study.lock()
            progress(len(result.verdicts), len(result.verdicts))
            gold = study.gold_sets.create(
                number=study.gold_sets.aggregate(last=Max("number", default=0))["last"] + 1,
                label_set=draft,
                source_name=ballot.source.name,
                counts=dict(result.counts),
                simulated=rater.simulated,
                sealed_by_id=user_id,
                **content,
            )
            draft.name, draft.arm = f"gold-{gold.number}", ballot.source.arm
            draft.study, draft.dataset = study, None
            draft.save()
            study.touch()
    finally:
        deleting.purge_dataset_here(holder.pk)
    return gold


def checksum(result: Result) -> str:
    """It can be worked out again from the set's export: docs/results.md has the recipe."""
    kind = value_type(result.ballot.outcome)
    cast = cell_text if kind is str else kind
    encode = json.JSONEncoder(sort_keys=True).encode

    @_once_each
    def rest(verdict: Verdict) -> str:
        value = None if verdict.value is None else cast(verdict.value)
        votes = {cell_text(value): n for value, n in verdict.votes.items()}
        return encode([value, verdict.status, votes])[1:]

    keys = result.ballot.study.items().values_list("pk", "key").iterator(CHUNK)
    found = ((key, result.verdicts.get(pk)) for pk, key in keys)
    lines = sorted(f"[{encode(key)}, {rest(verdict)}" for key, verdict in found if verdict)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _once_each(work: Callable[[Verdict], T]) -> Callable[[Verdict], T]:
    """Remembers its result for each majority, by identity: the caller keeps the verdicts alive."""
    known: dict[int, T] = {}

    def once(verdict: Verdict) -> T:
        if verdict.status != MAJORITY:
            return work(verdict)
        if id(verdict) not in known:
            known[id(verdict)] = work(verdict)
        return known[id(verdict)]

    return once


def find_gold(study: Study, number: int | None = None) -> GoldSet:
    """The gold set with that number, or the latest."""
    numbers = list(study.gold_sets.values_list("number", flat=True))
    if not numbers:
        raise InputError(f"“{study}” has no gold set yet. Seal one first.")
    if number not in (None, *numbers):
        known = ", ".join(map(str, numbers))
        raise InputError(f"“{study}” has no gold set {number}. Choose from: {known}.")
    return study.gold_sets.get(number=number or numbers[-1])


def _write(result: Result, rater: Rater, progress: Progress) -> None:
    name, total = result.ballot.outcome.name, len(result.verdicts)

    @_once_each
    def stored(verdict: Verdict) -> tuple[str, str]:
        values = {} if verdict.value is None else {name: verdict.value}
        return json.dumps(values), json.dumps(verdict.detail())

    rows = ((item, *stored(verdict)) for item, verdict in result.verdicts.items())
    for done in range(0, total, BATCH):
        batch = list(islice(rows, BATCH))
        with turn():
            progress(done, total)
            insert_labels(rater, ["item_id", "values", "detail"], batch)
