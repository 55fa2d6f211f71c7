"""Leaving a participant's labels out, and taking them back in. Nothing is deleted."""

from django.db import transaction

from annotation import assigning, quotas
from annotation.models import Arm, Assignment, Participant

State = Assignment.State


@transaction.atomic
def exclude(participant: Participant, reason: str = "") -> None:
    """Their labels stop counting, their tasks reopen, and they get no more."""
    participant = _locked(participant)
    if participant.rater.excluded:
        return
    _mark(participant, excluded=True, reason=reason)
    assigning.put_down(participant)
    for assignment in participant.assignments.filter(kind=Assignment.Kind.TASK, state=State.DONE):
        assert assignment.task is not None
        quotas.release(participant.arm, assignment.task)


@transaction.atomic
def restore(participant: Participant) -> int:
    """Their labels count again. Returns how many tasks others had filled meanwhile: that work
    is surplus, and counts once a place comes free."""
    participant = _locked(participant)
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


def _locked(participant: Participant) -> Participant:
    arm = Arm.objects.select_for_update(no_key=True).get(pk=participant.arm_id)
    return arm.participants.select_related("rater").get(pk=participant.pk)


def _mark(participant: Participant, *, excluded: bool, reason: str) -> None:
    participant.rater.excluded, participant.rater.exclusion_reason = excluded, reason
    participant.rater.save(update_fields=["excluded", "exclusion_reason"])
    quotas.mark_changed(participant.arm_id)
