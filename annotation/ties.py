"""Settling a tie: one extra label, blind to the votes, and only then a decision."""

from collections.abc import Mapping
from heapq import nsmallest
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max

from accounts.models import User
from annotation.ballots import Ballot, Votes
from annotation.models import Label, LabelSet, Rater
from annotation.tallies import Standing
from annotation.verdicts import TIED, Judge, Verdict, settlement_keys, settlements
from criteria import Value, score
from tabular.errors import InputError

Kind, Status = LabelSet.Kind, Label.Status

LOOK_AHEAD = 50  # a large study's count can be older than its labels


class Case(NamedTuple):
    """`step` is the kind of label that the item waits for, and None if it is not tied."""

    item: int
    verdict: Verdict
    step: str | None


def case_of(ballot: Ballot, item: int) -> Case:
    return judged(Judge(ballot, item), item, ballot.votes_on(item))


def judged(judge: Judge, item: int, votes: Votes) -> Case:
    verdict = judge.verdict(item, votes)
    if verdict.status != TIED:
        return Case(item, verdict, None)
    return Case(item, verdict, Kind.DECISION if item in judge.extra else Kind.TIE_BREAK)


def next_case(ballot: Ballot, standing: Standing, user: User, skipped: int) -> Case | None:
    """Each researcher has an order of their own, so that two seldom meet on an item. Ties that
    may yet get more labels come last."""
    first = nsmallest(
        skipped + LOOK_AHEAD,
        standing.waiting,
        key=lambda item: (item in standing.short, hash((user.pk, item))),
    )
    cases = (case_of(ballot, item) for item in first[skipped:])
    return next((case for case in cases if case.step), None)


@transaction.atomic
def break_tie(ballot: Ballot, item: int, user: User, answers: Mapping[str, Any]) -> bool:
    """Store a researcher's cleaned answers. Returns whether they are the item's extra label: if
    someone else was quicker, or the tie is gone, they are kept as surplus."""
    ballot.study.lock()  # two researchers race for the one extra label
    if settlements(ballot, Kind.TIE_BREAK).filter(item=item, rater__user=user).exists():
        return True  # sent twice
    wanted = case_of(ballot, item).step == Kind.TIE_BREAK
    values = score(ballot.arm.rubric.parsed, answers)
    status = Status.COUNTED if wanted else Status.SURPLUS
    _store(ballot, Kind.TIE_BREAK, item, user, answers=answers, values=values, status=status)
    return wanted


@transaction.atomic
def decide_tie(ballot: Ballot, item: int, user: User, value: Value, shown: str) -> None:
    """`shown` is the `fingerprint` of the votes that they had in view."""
    ballot.study.lock()
    case = case_of(ballot, item)
    if case.verdict.status in Kind.values and case.verdict.value == value:
        return  # sent twice. For an item with a majority, this would tell an adjudicator its label
    if case.step is None:
        raise InputError("That tie was settled meanwhile, so your decision was not used.")
    if case.step != Kind.DECISION or shown != fingerprint(case.verdict):
        raise InputError("The votes on that item have changed, so your decision was not used.")
    settlements(ballot, Kind.DECISION).filter(item=item).update(status=Status.SUPERSEDED)
    values = {ballot.outcome.name: value}
    _store(ballot, Kind.DECISION, item, user, values=values, detail=case.verdict.detail())


@transaction.atomic
def withdraw(ballot: Ballot, item: int, user: User) -> None:
    """Take back their label that settled a tie, which then waits again. An extra label that led to
    a decision stays: whoever has seen the votes can't give a blind one."""
    ballot.study.lock()
    status = case_of(ballot, item).verdict.status
    own = settlements(ballot, status).filter(item=item, rater__user=user)
    if status != TIED and not own.update(status=Status.SUPERSEDED):
        raise InputError("No label of yours settles that item, so there is none to take back.")


def fingerprint(verdict: Verdict) -> str:
    return ascii((sorted(verdict.votes.items(), key=str), verdict.tie_break))


def _store(ballot: Ballot, kind: str, item: int, user: User, **content: Any) -> None:
    words = "tie-breaks" if kind == Kind.TIE_BREAK else f"decisions on {ballot.outcome.name}"
    label_set, _ = ballot.source.settlements.get_or_create(
        **settlement_keys(ballot, kind),
        defaults={"study": ballot.study, "name": f"{ballot.source.name[:200]} ({words})"[:300]},
    )
    rater = label_set.raters.filter(user=user).first() or label_set.raters.create(
        user=user, name=_pseudonym(ballot, user)
    )
    earlier = rater.labels.filter(item=item).aggregate(last=Max("revision", default=0))["last"]
    label_set.labels.create(
        rater=rater, item_id=item, rubric=ballot.arm.rubric, revision=earlier + 1, **content
    )


def _pseudonym(ballot: Ballot, user: User) -> str:
    """The same for a researcher throughout a study."""
    raters = Rater.objects.filter(label_set__study=ballot.study, label_set__settles__isnull=False)
    names = dict(raters.values_list("user", "name"))
    return names.get(user.pk, f"researcher-{len(names) + 1}")
