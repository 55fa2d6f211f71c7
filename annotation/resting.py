"""Limiting how long a seated participant is exposed to the texts."""

from datetime import timedelta

from annotation import sql
from annotation.models import Participant

# A page that lies open while they are away counts for no more than this, for each of its items.
MOST_SECONDS_AN_ITEM = 120


def note_exposure(participant: Participant, seconds: float, n_items: int) -> None:
    participant.exposure += min(seconds, MOST_SECONDS_AN_ITEM * n_items)


def has_had_enough(participant: Participant) -> bool:
    most = participant.arm.study.care_plan.most_minutes
    return most is not None and participant.exposure >= 60 * most


def must_rest(participant: Participant) -> bool:
    """Whether they are on a break, which begins here if one is due."""
    care = participant.arm.study.care_plan
    if care.break_after_minutes is None or participant.pages_done >= participant.pages_wanted:
        return False
    if participant.exposure - participant.exposure_at_rest >= 60 * care.break_after_minutes:
        participant.exposure_at_rest = participant.exposure
        participant.rest_until = participant.seen_at + timedelta(minutes=care.break_minutes)
        sql.update(participant, "exposure_at_rest", "rest_until", "seen_at")
    return participant.rest_until is not None and participant.seen_at < participant.rest_until
