"""Leaving a participant's labels out, and taking them back in. Nothing is deleted."""

from django.db import transaction

from annotation import quotas
from annotation.models import Assignment, Participant
from annotation.seats import locked, put_down
from tabular.errors import InputError

State = Assignment.State


@transaction.atomic
def exclude(participant: Participant, reason: str = "") -> None:
    """Their labels stop counting, their tasks reopen, and they get no more."""
    leave_out(locked(participant), reason)


def leave_out(participant: Participant, reason: str) -> None:
    """As `exclude`, for a participant whose arm is locked already."""
    if participant.rater.excluded:
        return
    _mark(participant, excluded=True, reason=reason)
    put_down(participant)
    for assignment in participant.assignments.filter(kind=Assignment.Kind.TASK, state=State.DONE):
        assert assignment.task is not None
        quotas.release(participant.arm, assignment.task)


@transaction.atomic
def restore(participant: Participant) -> int:
    """Their labels count again. Returns how many tasks others had filled meanwhile: that work
    is surplus, and counts once a place comes free."""
    participant = locked(participant)
    if participant.withdrawn:
        raise InputError(f"{participant} withdrew, and their answers are deleted.")
    if not participant.rater.excluded:
        return 0
    quotas.lapse_expired(participant.arm)
    _mark(participant, excluded=False, reason="")
    surplus = 0
    for assignment in participant.assignments.filter(
        kind=Assignment.Kind.TASK, state__in=[State.DONE, State.SURPLUS]
    ):
        assert assignment.task is not None
        has_place = quotas.take(participant.arm, assignment.task)
        if has_place != (assignment.state == State.DONE):
            quotas.settle(assignment, has_place=has_place)
        surplus += not has_place
    return surplus


def _mark(participant: Participant, *, excluded: bool, reason: str) -> None:
    participant.rater.excluded, participant.rater.exclusion_reason = excluded, reason
    participant.rater.save(update_fields=["excluded", "exclusion_reason"])
    quotas.mark_changed(participant.arm_id)
