"""Where each participant stands: their code, what they are owed, and what may be done."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import fmean, stdev

from django.db.models import Count, Sum

from annotation.models import Assignment, Participant, Study
from annotation.roster import IS_FAILED_CHECK
from recruitment import pay
from recruitment.codes import KINDS, Kind, kind_for
from recruitment.models import Bonus, Listing, Payout, Submission
from recruitment.rows import ParticipantRow, SubmissionRow, submissions_of
from recruitment.statuses import FINAL

Status, Proof, Ending = Submission.Status, Submission.Proof, Participant.Ending

SHORT_STUDY_MINUTES = 5


@dataclass
class Line:
    """As things stood when the ledger was read."""

    listing: Listing
    is_demo: bool
    connected: bool
    submission: SubmissionRow
    rate: pay.Rate
    failed_checks: int
    too_quick: bool
    # Their bonuses in cents, by `Payout.extra` and `Payout.state`.
    bonuses: dict[tuple[bool, str], int] = field(default_factory=dict)

    @property
    def person(self) -> ParticipantRow:
        return self.submission.participant

    @property
    def minutes(self) -> float:
        return pay.seconds_of(self.submission) / 60

    @cached_property
    def kind(self) -> Kind | None:
        """Of the code that they were given."""
        name = kind_for(self.person)
        return KINDS[name] if name else None

    @property
    def ending(self) -> str:
        if self.person.ending == Ending.LEFT:
            return "Left"
        return self.kind.name if self.kind else "Unfinished"

    @property
    def other_code(self) -> bool:
        entered, name = self.submission.entered_code, kind_for(self.person)
        return bool(entered) and entered.upper() != self.listing.codes.get(name)

    @property
    def payable(self) -> bool:
        if self.person.rater.simulated or self.is_demo:
            return False
        proof = self.submission.proof
        return proof == Proof.VERIFIED if self.connected else proof != Proof.REFUTED

    @property
    def undecided(self) -> bool:
        return self.payable and self._up_for_review

    @property
    def _up_for_review(self) -> bool:
        """A demo shows the review too, though nothing can be decided there.

        Without the API, a status is known only from an import or a decision made here.
        """
        shown = self.payable or self.is_demo
        if not shown or (self.submission.approver and self.connected):
            return False
        if self.submission.status in (Status.AWAITING_REVIEW, Status.TIMED_OUT):
            return True
        unheard = self.submission.status in ("", Status.RESERVED, Status.ACTIVE)
        return unheard and not self.connected

    @property
    def earns_reward(self) -> bool:
        return bool(self.kind and self.kind.pays)

    @property
    def may_earn_reward(self) -> bool:
        """Finished or at work, with no final word from Prolific or from the researcher."""
        if self.submission.status in FINAL:
            return False
        at_work = self.kind is None and self.person.pages_done > 0
        sent = self.submission.status == Status.AWAITING_REVIEW or self.submission.approver
        waits = self.earns_reward or at_work or sent
        return bool(waits) and (self.payable or self.submission.proof == Proof.PENDING)

    @cached_property
    def ready(self) -> bool:
        """To be approved with no second look."""
        doubt = self.grounds or self.submission.return_requested or self.held
        return self._up_for_review and self.earns_reward and not doubt

    @cached_property
    def needs_a_look(self) -> bool:
        waits = self.earns_reward or self.submission.status == Status.AWAITING_REVIEW
        settled = self.ready or self.submission.return_requested
        return self._up_for_review and waits and not settled

    @property
    def grounds(self) -> dict[str, str]:
        """For rejection under Prolific's policy, by its category. Known answers, repeats and the
        study's own exclusion rules are never grounds."""
        if not self.failed_checks and not self.too_quick:
            return {}
        finished = self.kind and self.person.ending != Ending.LEFT and not self.person.withdrawn
        if not self._up_for_review or not finished or self.submission.status == Status.TIMED_OUT:
            return {}
        grounds = {}
        lengths = [length for length in (self.listing.minutes, self.rate.minutes) if length]
        short = self.listing.minutes and max(lengths) < SHORT_STUDY_MINUTES
        if self.failed_checks >= (1 if short else 2):
            grounds["FAILED_CHECK"] = f"Failed {self.failed_checks} of the attention checks"
        if self.too_quick:
            grounds["TOO_QUICKLY"] = "Took three standard deviations less than the mean time"
        return grounds

    @property
    def owed(self) -> int:
        """Their share of a full session's pay, less the reward. Nothing until that is settled."""
        earned = round(pay.share_of(self.person) * self.rate.full_pay)
        if not self.payable or not self.listing.reward:
            return 0
        if self.submission.status == Status.APPROVED:
            return max(0, earned - self.listing.reward)
        return earned if self._goes_without_reward else 0

    @property
    def held(self) -> int:
        """Of what is owed: paid, prepared, or in a payout whose outcome is unknown."""
        return sum(cents for (extra, _), cents in self.bonuses.items() if not extra)

    @property
    def due(self) -> int:
        return max(0, self.owed - self.held)

    @property
    def paid(self) -> int:
        return sum(c for (_, state), c in self.bonuses.items() if state == Payout.State.PAID)

    @property
    def unknown(self) -> int:
        return sum(c for (_, state), c in self.bonuses.items() if state == Payout.State.UNKNOWN)

    @property
    def _goes_without_reward(self) -> bool:
        if self.submission.status == Status.RETURNED:
            return not self.earns_reward  # to return finished work is to give up its pay
        if not self.undecided or self.earns_reward:
            return False
        if self.submission.status in (Status.TIMED_OUT, Status.AWAITING_REVIEW):
            return self.submission.status == Status.TIMED_OUT
        return bool(self.kind) or self.listing.study.state == Study.State.CLOSED


@dataclass(frozen=True)
class Ledger:
    lines: list[Line]
    rates: list[pay.Rate]


def ledger_of(listing: Listing) -> Ledger:
    """In four queries. Simulated people appear only in a demo, and are never payable."""
    submissions = submissions_of(listing)
    rates, quick = pay.rates_of(listing, submissions), _too_quick(submissions)
    checks = Assignment.objects.filter(IS_FAILED_CHECK, participant__submission__listing=listing)
    failed = dict(checks.values_list("participant__submission").annotate(Count("pk")))
    line = partial(Line, listing, listing.study.is_demo, listing.connected)
    lines = {
        s.pk: line(s, rates[s.participant.arm_id], failed.get(s.pk, 0), s.pk in quick)
        for s in submissions
    }
    bonuses = Bonus.objects.filter(payout__listing=listing).exclude(payout__state=Payout.State.VOID)
    sums = bonuses.values_list("submission", "payout__extra", "payout__state")
    for pk, extra, state, cents in sums.annotate(Sum("amount")):
        if pk in lines:
            lines[pk].bonuses[extra, state] = cents
    return Ledger(list(lines.values()), list(rates.values()))


def _too_quick(submissions: list[SubmissionRow]) -> set[int]:
    """Both in the whole study and in their own arm, since an arm can be quick by design."""
    done = [each for each in submissions if each.participant.ending == Ending.COMPLETED]
    arms = {each.participant.arm_id for each in done}
    by_arm = (_outliers([s for s in done if s.participant.arm_id == arm]) for arm in arms)
    return _outliers(done) & set().union(*by_arm)


def _outliers(submissions: list[SubmissionRow]) -> set[int]:
    times = {each.pk: pay.seconds_of(each) for each in submissions}
    if len(times) < 2:
        return set()
    limit = fmean(times.values()) - 3 * stdev(times.values())
    return {pk for pk, seconds in times.items() if seconds < limit}
