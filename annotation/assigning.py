"""Deciding which page a seated participant works on."""

import random

from django.utils import timezone

from annotation import quotas, resting, schedule, sql
from annotation.leaving import end
from annotation.models import Assignment, Participant, Study
from annotation.seats import assignment_at, put_down

Kind, State, Ending = Assignment.Kind, Assignment.State, Participant.Ending


def previous_assignment(participant: Participant, step: int) -> Assignment | None:
    """The last page before that step that they can go back to."""
    earlier = participant.assignments.filter(step__lt=step, revision__gt=0)
    return earlier.exclude(kind=Kind.PRACTICE).order_by("step").last()


def current_assignment(participant: Participant) -> Assignment | None:
    """The page that they hold, or a new one. None if they have ended or rest, or in a pause."""
    study = participant.arm.study
    if participant.ending or participant.rater.excluded or study.state == Study.State.PAUSED:
        return None
    if study.state != Study.State.OPEN:
        end(participant, Ending.STUDY_CLOSED)
        return None
    participant.seen_at = timezone.now()
    if resting.has_had_enough(participant):
        end(participant, Ending.COMPLETED)
        return None
    if resting.must_rest(participant):
        put_down(participant)
        return None
    assignment = _held(participant) or _next(participant)
    sql.update(participant, "plan", "step", "cursor", "seen_at")
    if assignment is None:
        end(participant, Ending.COMPLETED if _has_done_all(participant) else Ending.NOTHING_LEFT)
    return assignment


def look_again(participant: Participant) -> None:
    """Let someone who ran out of tasks go on, if tasks have returned to the pool."""
    waiting = participant.ending == Ending.NOTHING_LEFT and not participant.rater.excluded
    if waiting and quotas.has_room(participant.arm):
        participant.ending = ""
        sql.update(participant, "ending")


def _held(participant: Participant) -> Assignment | None:
    """Their unfinished page with a fresh lease, unless its place has gone to someone else."""
    assignment = assignment_at(participant, participant.step)
    if assignment is None or assignment.finished:
        return None
    if assignment.state == State.LAPSED:
        task = assignment.placed_task
        if task is not None and not quotas.take(participant.arm, task):
            if assignment.probe:  # the check that it carried joins another page
                participant.plan.insert(0, (participant.tasks_done, assignment.probe["purpose"]))
            return None
        assignment.state, assignment.shown_at = State.OPEN, participant.seen_at
    assignment.expires_at = participant.seen_at + participant.arm.study.lease
    sql.update(assignment, "state", "shown_at", "expires_at")
    return assignment


def _next(participant: Participant) -> Assignment | None:
    assignment = (
        _planned(participant, participant.tasks_done)
        or _task(participant)
        # The tasks may run out before all checks and repeats have come due.
        or (_planned(participant, None) if participant.tasks_done else None)
    )
    if assignment:
        participant.step += 1
        assignment.participant_id, assignment.arm_id = participant.pk, participant.arm_id
        assignment.step = participant.step
        assignment.expires_at = participant.seen_at + participant.arm.study.lease
        sql.insert(assignment)
    return assignment


def _task(participant: Participant) -> Assignment | None:
    if participant.tasks_done >= (participant.tasks_wanted or float("inf")):
        return None
    task = quotas.claim(participant)
    if task is None:
        return None
    assignment = Assignment(kind=Kind.TASK, task=task)
    if kind := _pop(participant, participant.tasks_done, own_page=False):
        beside = participant.arm.study.items().filter(task=task).count()
        assignment.probe = schedule.hidden_probe(participant, kind, beside)
    return assignment


def _planned(participant: Participant, tasks_done: int | None) -> Assignment | None:
    rubric = participant.arm.rubric.parsed
    while kind := _pop(participant, tasks_done, own_page=True):
        if kind == Kind.PRACTICE:  # practice comes first, so the step counts it
            return Assignment(kind=kind, probe=schedule.practice_probe(rubric, participant.step))
        if kind in schedule.HIDDEN:
            return Assignment(kind=kind, probe=schedule.hidden_probe(participant, kind, 0))
        if (task := _task_to_repeat(participant)) is not None:
            return Assignment(kind=kind, task=task)
    return None


def _pop(participant: Participant, tasks_done: int | None, *, own_page: bool) -> str | None:
    """Take the first such entry that is due off their plan. With no count, all are due."""
    for index, (due, kind) in enumerate(participant.plan):
        if tasks_done is not None and due > tasks_done:
            break
        if schedule.own_page(kind, participant.arm.rubric.parsed) == own_page:
            del participant.plan[index]
            return str(kind)
    return None


def _task_to_repeat(participant: Participant) -> int | None:
    """One from the earlier half of their work, which they are less likely to remember."""
    repeated = participant.assignments.filter(kind=Kind.REPEAT).values("task")
    done = participant.assignments.filter(kind=Kind.TASK, state__in=[State.DONE, State.SURPLUS])
    tasks = list(done.exclude(task__in=repeated).order_by("step").values_list("task", flat=True))
    return random.choice(tasks[: (len(tasks) + 1) // 2]) if tasks else None


def _has_done_all(participant: Participant) -> bool:
    n_tasks = participant.arm.study.n_tasks
    return participant.tasks_done >= min(participant.tasks_wanted or n_tasks, n_tasks)
