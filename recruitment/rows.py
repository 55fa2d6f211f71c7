"""The columns that pay depends on, under the models' own names.

Pay rests on everyone's times, so each page on it reads every submission, and model instances
would take most of its time.
"""

from datetime import datetime
from typing import NamedTuple

from recruitment.models import Listing


class RaterRow(NamedTuple):
    name: str
    simulated: bool
    excluded: bool
    exclusion_reason: str


class ParticipantRow(NamedTuple):
    rater: RaterRow
    pk: int
    arm_id: int
    ending: str
    withdrawn: bool
    step: int
    practice_pages: int
    pages_done: int
    pages_wanted: int
    joined_at: datetime
    seen_at: datetime

    def __str__(self) -> str:
        return self.rater.name


class SubmissionRow(NamedTuple):
    participant: ParticipantRow
    pk: int
    person_id: str
    remote_id: str
    proof: str
    status: str
    entered_code: str
    seconds: float | None
    return_requested: bool
    approver: str


def submissions_of(listing: Listing) -> list[SubmissionRow]:
    """In one query. Simulated people appear only in a demo."""
    raters = [f"participant__rater__{name}" for name in RaterRow._fields]
    people = [f"participant__{name}" for name in ParticipantRow._fields[1:]]
    rows = listing.submissions.filter(listing.study.admits("participant__rater")).order_by("pk")
    a, b = len(raters), len(raters) + len(people)
    return [
        SubmissionRow(ParticipantRow(RaterRow(*row[:a]), *row[a:b]), *row[b:])
        for row in rows.values_list(*raters, *people, *SubmissionRow._fields[1:])
    ]
