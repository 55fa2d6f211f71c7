"""Finding a participant by their key, under their arm's lock."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import cast

from django.db import connection, transaction

from annotation import quotas, sql
from annotation.models import Arm, Assignment, Participant, Rater, RubricVersion, Study

# SQLite has no queue: a writer that finds it busy sleeps, ever longer, and tries again.
_ONE_WRITER = threading.Lock()


@contextmanager
def seated(study_token: str, key: str) -> Iterator[Participant | None]:
    """A transaction in which the participant's work can be read and changed.

    Their arm, its study and rubric, and their rater come loaded.
    """
    with _ONE_WRITER if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield _load(study_token, key)


def locked(participant: Participant) -> Participant:
    """Inside a transaction: the participant afresh, under their arm's lock."""
    arm = Arm.objects.select_for_update(no_key=True).get(pk=participant.arm_id)
    return arm.participants.select_related("rater").get(pk=participant.pk)


def assignment_at(participant: Participant, step: int) -> Assignment | None:
    found = sql.select(Assignment, "participant_id = %s AND step = %s", participant.pk, step)
    return found[0] if found else None


def put_down(participant: Participant) -> None:
    """Return the page that they hold to the pool, as when they take a break."""
    assignment = assignment_at(participant, participant.step)
    if assignment and assignment.state == Assignment.State.OPEN:
        quotas.lapse(participant.arm, assignment)


def _load(study_token: str, key: str) -> Participant | None:
    their_arm = "id = (SELECT arm_id FROM annotation_participant WHERE key = %s)"
    # The lock comes first: whatever was read before it could be out of date.
    arms = sql.select(Arm, their_arm, key, lock=True)
    if not arms:
        return None
    [arm] = arms
    participant, rater, study, rubric = sql.select_joined(
        (Participant, Rater, Study, RubricVersion),
        """annotation_participant.key = %s AND annotation_rater.id = annotation_participant.rater_id
        AND annotation_study.id = %s AND annotation_rubricversion.id = %s""",
        *(key, arm.study_id, arm.rubric_id),
    )
    if study.token != study_token or study.state == Study.State.DELETED:
        return None
    arm.study, arm.rubric, participant.arm, participant.rater = study, rubric, arm, rater
    return cast(Participant, participant)
