"""The ways in which a participant's work ends."""

from django.db import transaction
from django.utils import timezone

from annotation import exclusion, quotas, screening, sql
from annotation.joining import free_name
from annotation.models import Participant, Rater
from annotation.seats import locked, put_down

Ending = Participant.Ending

ERASED = "Erased on request"


def end(participant: Participant, ending: str) -> None:
    """End a seated participant's work, and apply the study's exclusion rules to it."""
    put_down(participant)
    participant.ending, participant.seen_at = ending, timezone.now()
    conduct = screening.conduct_of(participant)
    participant.pace = conduct.pace
    sql.update(participant, "ending", "seen_at", "pace")
    quotas.mark_changed(participant.arm_id)  # reports count who finished
    if reason := screening.broken_rule(participant.arm.study.quality_plan.exclude_when, conduct):
        exclusion.leave_out(participant, reason)


def end_if_inattentive(participant: Participant) -> None:
    """After a failed check: nobody goes on working once their work can no longer count."""
    limit = participant.arm.study.quality_plan.exclude_when.failed_checks
    if limit and not participant.ending and screening.conduct_of(participant).failed >= limit:
        end(participant, Ending.FAILED_ATTENTION)


@transaction.atomic
def mark_as_left(participant: Participant, reason: str) -> None:
    """The recruiter says that they are gone. All their tasks reopen, the finished ones too."""
    participant = locked(participant)
    exclusion.leave_out(participant, reason)
    if not participant.ending:
        participant.ending = Ending.LEFT
        sql.update(participant, "ending")


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """They take back their consent, so their answers go.

    Their times stay, and so does an ending that they had reached: their pay rests on both.
    """
    participant = locked(participant)
    if not participant.ending and not participant.rater.excluded:
        participant.ending, participant.seen_at = Ending.WITHDREW, timezone.now()
    participant.withdrawn = True
    sql.update(participant, "ending", "seen_at", "withdrawn")
    _delete_answers(participant, "Withdrew")


@transaction.atomic
def erase(participant: Participant) -> None:
    """Delete all that is known of them. A pseudonym stays, to count who was recruited."""
    arms = participant.arm.study.lock()
    participant = locked(participant)
    _delete_answers(participant, ERASED)
    if participant.rater.user_id:
        Rater.objects.filter(pk=participant.rater_id).update(user=None, name=free_name(arms))
    participant.delete()


def _delete_answers(participant: Participant, reason: str) -> None:
    exclusion.leave_out(participant, reason)
    participant.rater.exclusion_reason = reason
    participant.rater.save(update_fields=["exclusion_reason"])
    participant.rater.labels.all().delete()
    participant.assignments.update(probe=None, passed=None)
    quotas.mark_changed(participant.arm_id)
