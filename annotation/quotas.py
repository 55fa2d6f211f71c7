"""Handing out places on tasks, at a cost that does not grow with the study.

An arm's open quotas stand in one line, ordered by ticket. Quotas join it a few at a time, in the
order of the shuffle that all arms share. A full quota gives up its ticket, and if it reopens it
draws a new one at the end of the line. Each participant keeps a cursor: the tickets before it are
of tasks that they have had, so no search passes over them again.

Every function here needs the arm's lock.
"""

import random

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation import sql
from annotation.models import Arm, Assignment, Label, Participant, Quota

# People who arrive together each draw from this many tasks, so that their orders differ.
WINDOW = 16


def claim(participant: Participant) -> int | None:
    """Take a place on a task that is new to them. The caller saves their cursor."""
    arm = participant.arm
    lapse_expired(arm)
    window = _window(participant)
    if len(window) < WINDOW and _extend_line(arm):
        window = _window(participant)
    if not window:
        participant.cursor = arm.next_ticket
        return None
    participant.cursor = window[0][1]
    task: int = random.choice(window)[0]
    take(arm, task)
    return task


def take(arm: Arm, task: int) -> bool:
    """Take a place on one task, if it has any left."""
    statement = """
        UPDATE annotation_quota
        SET taken = taken + 1, ticket = CASE WHEN taken + 1 < target THEN ticket END
        WHERE arm_id = %s AND task = %s AND taken < target
    """
    return sql.execute(statement, arm.pk, task) == 1


def release(arm: Arm, task: int) -> None:
    """Give a place back: to surplus work that waits for one, or else to the pool."""
    if waiting := _surplus(arm).filter(task=task).first():
        settle(waiting, has_place=True)
        return
    arm.quotas.filter(task=task).update(
        taken=F("taken") - 1, ticket=Coalesce("ticket", arm.next_ticket)
    )
    arm.next_ticket += 1
    sql.update(arm, "next_ticket")


def settle(assignment: Assignment, *, has_place: bool) -> None:
    """Make finished work count, or mark it as surplus."""
    assignment.state = Assignment.State.DONE if has_place else Assignment.State.SURPLUS
    sql.update(assignment, "state")
    Label.objects.filter(
        rater__participant=assignment.participant_id,
        sequence=assignment.step,
        status__in=[Label.Status.COUNTED, Label.Status.SURPLUS],
    ).update(status=Label.Status.COUNTED if has_place else Label.Status.SURPLUS)
    mark_changed(assignment.arm_id)


def lapse(arm: Arm, assignment: Assignment) -> None:
    """Take an open page back from its participant."""
    assignment.state, assignment.expires_at = Assignment.State.LAPSED, None
    sql.update(assignment, "state", "expires_at")
    if assignment.placed_task is not None:
        release(arm, assignment.placed_task)


def lapse_expired(arm: Arm) -> None:
    """Done on each claim, so that leases run out with no worker."""
    for assignment in sql.select(
        Assignment, "arm_id = %s AND expires_at < %s", arm.pk, timezone.now()
    ):
        lapse(arm, assignment)


def has_room(arm: Arm) -> bool:
    lapse_expired(arm)
    return arm.next_task < arm.study.n_tasks or arm.quotas.filter(ticket__isnull=False).exists()


def raise_target(arm: Arm, target: int) -> None:
    arm.quotas.update(target=target, ticket=Coalesce("ticket", F("task") + arm.next_ticket))
    arm.next_ticket += arm.next_task
    sql.update(arm, "next_ticket")
    for waiting in _surplus(arm):
        assert waiting.task is not None
        if take(arm, waiting.task):
            settle(waiting, has_place=True)


def mark_changed(arm_id: int) -> None:
    sql.execute("UPDATE annotation_arm SET changes = changes + 1 WHERE id = %s", arm_id)


def _surplus(arm: Arm) -> QuerySet[Assignment]:
    return arm.assignments.filter(
        state=Assignment.State.SURPLUS, participant__rater__excluded=False
    ).order_by("pk")


def _window(participant: Participant) -> list[tuple[int, int]]:
    """The first open (task, ticket) pairs that the participant has not had."""
    # A scalar subquery, where NOT EXISTS would let PostgreSQL hash all of their assignments.
    statement = """
        SELECT task, ticket FROM annotation_quota quota
        WHERE arm_id = %s AND ticket >= %s AND (
            SELECT 1 FROM annotation_assignment
            WHERE participant_id = %s AND task = quota.task AND kind = 'task'
        ) IS NULL
        ORDER BY ticket LIMIT %s
    """
    return sql.rows(statement, participant.arm_id, participant.cursor, participant.pk, WINDOW)


def _extend_line(arm: Arm) -> bool:
    count = min(2 * WINDOW, arm.study.n_tasks - arm.next_task)
    if count == 0:
        return False
    target = arm.study.labels_per_item
    sql.insert_many(
        Quota,
        ["arm_id", "task", "target", "taken", "ticket"],
        ((arm.pk, arm.next_task + n, target, 0, arm.next_ticket + n) for n in range(count)),
    )
    arm.next_task += count
    arm.next_ticket += count
    sql.update(arm, "next_task", "next_ticket")
    return True
