"""Finding a participant by their key, under their arm's lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from annotation import sql
from annotation.models import Arm, Participant, Rater, RubricVersion, Study


@contextmanager
def seated(study_token: str, key: str) -> Iterator[Participant | None]:
    """A transaction in which the participant's work can be read and changed.

    Their arm, its study and rubric, and their rater come loaded.
    """
    with transaction.atomic():
        yield _load(study_token, key)


def _load(study_token: str, key: str) -> Participant | None:
    their_arm = "id = (SELECT arm_id FROM annotation_participant WHERE key = %s)"
    # The lock comes first: whatever was read before it could be out of date.
    arms = sql.select(Arm, their_arm, key, lock=True)
    if not arms:
        return None
    [arm] = arms
    [study] = sql.select(Study, "id = %s", arm.study_id)
    if study.token != study_token or study.state == Study.State.DELETED:
        return None
    [participant] = sql.select(Participant, "key = %s", key)
    [participant.rater] = sql.select(Rater, "id = %s", participant.rater_id)
    [arm.rubric] = sql.select(RubricVersion, "id = %s", arm.rubric_id)
    arm.study, participant.arm = study, arm
    return participant
