"""How an item gets its label: by majority, by a blind extra label, or by a decision."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from django.db.models import QuerySet

from agreement.vote import majority
from annotation.ballots import Ballot, Votes, count
from annotation.models import Label, LabelSet
from criteria import Outcome, Value

Kind = LabelSet.Kind

MAJORITY, TIE_BREAK, DECISION, TIED = "majority", "tie_break", "decision", "tied"
ESTIMATED, UNLABELLED = "estimated", "unlabelled"
STATUSES = {
    MAJORITY: "By majority",
    ESTIMATED: "By Dawid–Skene",
    TIE_BREAK: "By a blind extra label",
    DECISION: "By decision, votes in view",
    TIED: "Tied",
}


class Verdict(NamedTuple):
    """`votes` are the source's alone. `tie_break` is the extra label, where one was needed."""

    value: Value | None
    status: str
    votes: Votes
    tie_break: Value | None = None
    posterior: Mapping[Value, float] | None = None

    def detail(self) -> dict[str, Any]:
        """Pairs, since the keys of a JSON object are always text."""
        detail: dict[str, Any] = {"status": self.status, "votes": list(self.votes.items())}
        if self.tie_break is not None:
            detail["tie_break"] = self.tie_break
        if self.posterior:
            detail["posterior"] = list(self.posterior.items())
        return detail

    @classmethod
    def stored(cls, value: Value | None, detail: Mapping[str, Any]) -> Self:
        posterior = dict(detail.get("posterior", ())) or None
        return cls(
            value, detail["status"], dict(detail["votes"]), detail.get("tie_break"), posterior
        )


def settlements(ballot: Ballot, kind: str) -> QuerySet[Label]:
    """Researchers' labels that stand, one an item. A tie-break answers the arm's whole form, and
    so serves every outcome on which its item is tied."""
    # Given a subquery, PostgreSQL expects a set of the average size, and reads all labels.
    sets = list(ballot.source.settlements.filter(**settlement_keys(ballot, kind)))
    return Label.objects.filter(label_set__in=sets, status=Label.Status.COUNTED)


def settlement_keys(ballot: Ballot, kind: str) -> dict[str, Any]:
    outcome = ballot.outcome.name if kind == Kind.DECISION else ""
    return {"kind": kind, "arm": ballot.arm, "outcome": outcome}


class Judge:
    """Knows what researchers have given so far on a ballot, or on one item of it."""

    def __init__(self, ballot: Ballot, item: int | None = None) -> None:
        only = {} if item is None else {"item": item}
        extra, decided = (
            settlements(ballot, kind).filter(**only) for kind in (Kind.TIE_BREAK, Kind.DECISION)
        )
        self.extra: dict[int, Value | None] = dict(ballot.read(extra, "item_id"))
        self.decided: dict[int, tuple[Verdict, Value]] = {
            item: (Verdict.stored(None, seen), value)
            for item, seen, value in ballot.read(decided, "item_id", "detail")
        }

    def verdict(self, item: int, votes: Votes) -> Verdict:
        if (value := majority(votes)) is not None:
            return Verdict(value, MAJORITY, votes)
        if not votes:
            return Verdict(None, UNLABELLED, votes)
        extra = self.extra.get(item)
        if extra is not None:
            value = majority(votes | {extra: votes.get(extra, 0) + 1})
            if value is not None:
                return Verdict(value, TIE_BREAK, votes, extra)
        tied = Verdict(None, TIED, votes, extra)
        # A decision is about the votes that were in view, and lapses if they change.
        seen, value = self.decided.get(item, (None, None))
        return Verdict(value, DECISION, votes, extra) if seen == tied else tied


def current_verdicts(ballot: Ballot) -> Iterator[tuple[int, Verdict]]:
    """The vote as it stands on each item that has a label, in the file's order."""
    judge = Judge(ballot)
    for item, values in ballot.given(ballot.labels().order_by("item__row")):
        yield item, judge.verdict(item, count(values))


def value_type(*outcomes: Outcome) -> type:
    """What a column must be to hold the values of all these."""
    if not all(outcome.numeric for outcome in outcomes):
        return str
    values = [value for outcome in outcomes for value in outcome.categories or [0.5]]
    return int if all(isinstance(value, int) for value in values) else float
