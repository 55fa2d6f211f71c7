"""What a full session takes in each arm, and what it has to pay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from django.db import transaction

from annotation.models import Arm, Participant, Study
from recruitment import acts
from recruitment.models import Listing, Payout
from recruitment.money import money
from recruitment.rows import ParticipantRow, SubmissionRow
from tabular.errors import InputError

Ending = Participant.Ending

FEW = 5  # a median of fewer people can still move far


@dataclass(frozen=True)
class Rate:
    """`seconds` is the median. Prolific pays every arm one reward, so a top-up evens them out."""

    arm: Arm
    people: int
    seconds: float | None
    reward: int | None
    top_up: int = 0

    @property
    def minutes(self) -> float | None:
        return self.seconds and self.seconds / 60

    @property
    def hourly(self) -> float | None:
        return self.reward * 3600 / self.seconds if self.reward and self.seconds else None

    @property
    def hourly_with_top_up(self) -> float | None:
        return self.full_pay * 3600 / self.seconds if self.reward and self.seconds else None

    @property
    def full_pay(self) -> int:
        return (self.reward or 0) + self.top_up

    @property
    def is_rough(self) -> bool:
        return 0 < self.people < FEW


@transaction.atomic
def set_terms(listing: Listing, who: object, **terms: object) -> None:
    """The reward, the advertised minutes, the currency, and the rate to reach."""
    listing.lock()
    paid = listing.payouts.exclude(state=Payout.State.VOID).exists()
    if paid and terms.get("currency", listing.currency) != listing.currency:
        raise InputError(f"There are bonuses in {listing.currency}, so the currency stays.")
    listing.update(**terms)
    reward, rate = (money(each, listing.currency) for each in (listing.reward, listing.target_rate))
    equal = ", and the same in all arms" if listing.equal_rates else ""
    acts.note(listing, who, f"Set the terms: a reward of {reward}, at least {rate} an hour{equal}")


def copy_terms(source: Study, copy: Study) -> None:
    """So that a dry run works out the top-ups of the real reward."""
    terms = ("currency", "reward", "minutes", "hourly_rate", "equal_rates")
    if found := Listing.objects.filter(study=source).values(*terms).first():
        Listing.of(copy).update(**found)


def seconds_of(submission: SubmissionRow) -> float:
    """Prolific's own time includes the consent form, so it comes first."""
    person = submission.participant
    return submission.seconds or (person.seen_at - person.joined_at).total_seconds()


def share_of(person: ParticipantRow) -> float:
    """How much of a full session they did."""
    if person.ending == Ending.COMPLETED and person.pages_done:
        return 1
    return min(1, person.pages_done / max(1, person.pages_wanted))


def rates_of(listing: Listing, submissions: Sequence[SubmissionRow]) -> dict[int, Rate]:
    """By arm."""
    bare = []
    for arm in listing.study.arms.all():
        times = _times([each for each in submissions if each.participant.arm_id == arm.pk])
        bare.append(Rate(arm, len(times), median(times) if times else None, listing.reward))
    best = max((rate.hourly or 0 for rate in bare), default=0) if listing.equal_rates else 0
    return {rate.arm.pk: _topped_up(rate, max(listing.target_rate, best)) for rate in bare}


def _times(submissions: Sequence[SubmissionRow]) -> list[float]:
    """Of the retained who completed: people who rushed must not lower the others' pay.

    Where an arm has none, of those who ran out of tasks or were cut short, scaled to a session.
    """
    kept = [s for s in submissions if s.participant.pages_done and not s.participant.rater.excluded]
    completed = [each for each in kept if each.participant.ending == Ending.COMPLETED]
    ended = completed or [each for each in kept if each.participant.ending]
    return [seconds_of(each) / share_of(each.participant) for each in ended]


def _topped_up(rate: Rate, hourly: float) -> Rate:
    if not rate.reward or not rate.seconds:
        return rate
    fair = math.ceil(round(hourly * rate.seconds / 3600, 6))
    return replace(rate, top_up=max(0, fair - rate.reward))
