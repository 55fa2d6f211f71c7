"""Where a vote stands. The count is kept, so that a page need not read every label again."""

from collections import Counter
from dataclasses import dataclass

from django.utils import timezone

from agreement.vote import majority
from annotation.ballots import Ballot, count
from annotation.models import LabelSet, Tally
from annotation.verdicts import DECISION, MAJORITY, TIE_BREAK, TIED, Judge, settlements
from jobs import control
from jobs.models import Job

KIND = "count_votes"
AT_ONCE = 40_000  # a set with more labels is counted by a job


@dataclass(frozen=True)
class Standing:
    """`waiting` has the open ties, and `short` those of them that may yet get more labels."""

    tally: Tally
    counts: dict[str, int]
    waiting: list[int]
    short: set[int]
    n_without_votes: int


def recount(ballot: Ballot) -> Tally:
    study = ballot.study
    stamp = study.stamp()  # first, so that a label that arrives meanwhile leaves it stale
    target = study.labels_per_item if ballot.source.kind == LabelSet.Kind.PEOPLE else 0
    figures = Counter(n_items=0, n_votes=0, n_short=0)
    ties, short_ties = [], []
    for item, values in ballot.given(ballot.labels().order_by("item_id")):
        if not (votes := count(values)):
            continue
        figures["n_items"] += 1
        figures["n_votes"] += sum(votes.values())
        figures["n_short"] += (short := len(values) < target)
        if majority(votes) is None:
            ties.append(item)
            if short:
                short_ties.append(item)
    counted = {"stamp": stamp, "ties": ties, "short_ties": short_ties, "counted_at": timezone.now()}
    return Tally.objects.update_or_create(
        source=ballot.source, outcome=ballot.outcome.name, defaults=counted | dict(figures)
    )[0]


def latest_tally(ballot: Ballot, *, start: bool = True) -> tuple[Tally | None, Job | None]:
    """A current count or, for a large set, the one before and the job that makes the next."""
    tally = Tally.objects.filter(source=ballot.source, outcome=ballot.outcome.name).first()
    if tally and tally.stamp == ballot.study.stamp():
        return tally, None
    if not ballot.source.labels.all()[AT_ONCE:].exists():
        return recount(ballot), None
    place = list(ballot.arm.rubric.parsed.outcomes).index(ballot.outcome.name)
    subject = f"{ballot.study.subject}:votes:{ballot.source.pk}:{ballot.arm.pk}:{place}"
    if not start:
        return tally, control.latest(KIND, subject)
    return tally, control.start(KIND, subject, **ballot.as_params())


def standing_of(ballot: Ballot, tally: Tally) -> Standing:
    """Reads only the items on which a researcher has given a label."""
    judge = Judge(ballot)
    touched = settlements(ballot, LabelSet.Kind.TIE_BREAK).values("item")
    labels = ballot.labels().filter(item__in=touched).order_by("item_id")
    known = {item: judge.verdict(item, count(given)).status for item, given in ballot.given(labels)}
    statuses = Counter(known.get(item, TIED) for item in tally.ties)
    waiting = [item for item in tally.ties if known.get(item, TIED) == TIED]
    counts = {status: statuses[status] for status in (TIE_BREAK, DECISION, TIED)}
    counts = {MAJORITY: tally.n_items - sum(counts.values()), **counts}
    short, dataset = set(tally.short_ties).intersection(waiting), ballot.study.dataset
    return Standing(
        tally, counts, waiting, short, dataset.n_items - tally.n_items if dataset else 0
    )
