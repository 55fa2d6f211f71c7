"""Storing what a seated participant answers, corrects or skips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from annotation import leaving, quotas, resting, schedule, sql
from annotation.models import Assignment, Item, Label, Participant
from criteria import score

Kind, State, Status = Assignment.Kind, Assignment.State, Label.Status
Answers = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One of the things to label on a page. A probe has no item."""

    item_id: int | None
    fields: dict[str, str]


def entries_of(participant: Participant, assignment: Assignment) -> list[Entry]:
    entries = []
    if assignment.task is not None:
        where = "dataset_id = %s AND task = %s ORDER BY id"
        items = sql.select(Item, where, participant.arm.study.dataset_id, assignment.task)
        entries = [Entry(item.pk, item.fields) for item in items]
    if probe := assignment.probe:
        # Among real items, the probe borrows the context that they share.
        rubric = participant.arm.rubric.parsed
        shared = {
            f.name: entries[0].fields.get(f.name, "") for f in rubric.shared_fields if entries
        }
        entries.insert(probe["index"], Entry(None, probe["fields"] | shared))
    return entries


def saved_answers(
    participant: Participant, assignment: Assignment, entries: Sequence[Entry]
) -> list[Answers]:
    """Their latest answers on a page, to go back to."""
    labels = participant.rater.labels.filter(sequence=assignment.step, revision=assignment.revision)
    by_item: dict[int | None, Answers] = dict(labels.values_list("item", "answers"))
    if assignment.probe:
        by_item[None] = assignment.probe["given"] or {}
    return [by_item.get(entry.item_id, {}) for entry in entries]


def submit(
    participant: Participant,
    assignment: Assignment,
    entries: Sequence[Entry],
    answers: Sequence[Answers],
) -> None:
    """Store a page's cleaned answers, as a new revision if it was saved before."""
    if assignment.state not in (State.DONE, State.SURPLUS):
        participant.pages_done += assignment.kind != Kind.PRACTICE
        participant.tasks_done += assignment.placed_task is not None
        assignment.state = State.DONE if _has_place(participant, assignment) else State.SURPLUS
    if assignment.probe:
        given = answers[assignment.probe["index"]]
        assignment.probe["given"] = given
        assignment.passed = schedule.is_passed(
            assignment.probe, participant.arm.rubric.parsed, given
        )
    status = Status.COUNTED if assignment.state == State.DONE else Status.SURPLUS
    _store(participant, assignment, entries, answers, status)
    if assignment.passed is False:
        leaving.end_if_inattentive(participant)


def skip(participant: Participant, assignment: Assignment, entries: Sequence[Entry]) -> None:
    """Pass over an unfinished page. Its task goes to someone else, and they get another."""
    if assignment.state == State.OPEN:
        quotas.lapse(participant.arm, assignment)
    assignment.state = State.SKIPPED
    _store(participant, assignment, entries, [{} for _ in entries], Status.SKIPPED)


def _has_place(participant: Participant, assignment: Assignment) -> bool:
    if assignment.placed_task is None or assignment.state == State.OPEN:
        return True
    # The lease ran out, or they skipped it, and the place went back to the pool.
    return not participant.rater.excluded and quotas.take(participant.arm, assignment.placed_task)


def _store(
    participant: Participant,
    assignment: Assignment,
    entries: Sequence[Entry],
    answers: Sequence[Answers],
    status: str,
) -> None:
    arm, now = participant.arm, timezone.now()
    if assignment.revision:
        earlier = participant.rater.labels.filter(sequence=assignment.step)
        earlier.update(status=Status.SUPERSEDED)
    if assignment.seconds is None:
        assignment.seconds = round((now - assignment.shown_at).total_seconds(), 3)
        resting.note_exposure(participant, assignment.seconds, len(entries))
    assignment.revision += 1
    assignment.expires_at = None
    skipped = status == Status.SKIPPED
    for entry, given in zip(entries, answers, strict=True):
        if entry.item_id is not None:
            label = Label(
                label_set_id=arm.label_set_id,
                rater_id=participant.rater_id,
                item_id=entry.item_id,
                rubric_id=arm.rubric_id,
                status=Status.REPEAT if assignment.kind == Kind.REPEAT and not skipped else status,
                answers=given,
                values={} if skipped else score(arm.rubric.parsed, given),
                seconds=round(assignment.seconds / len(entries), 3),
                sequence=assignment.step,
                revision=assignment.revision,
                created_at=now,
            )
            sql.insert(label)
    sql.update(assignment, "state", "revision", "expires_at", "seconds", "probe", "passed")
    sql.update(participant, "tasks_done", "pages_done", "exposure")
    quotas.mark_changed(arm.pk)
