"""Taking in what Prolific says of a submission."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.dateparse import parse_datetime

from annotation import leaving, seats
from annotation.models import Participant
from recruitment.api import Api, NotDone
from recruitment.models import Listing, Submission

Status, Proof = Submission.Status, Submission.Proof

REASONS = {Status.RETURNED: "Returned on Prolific", Status.TIMED_OUT: "Timed out on Prolific"}
FINAL = (
    Status.APPROVED,
    Status.PARTIALLY_APPROVED,
    Status.REJECTED,
    Status.RETURNED,
    Status.SCREENED_OUT,
)


def fetch(api: Api, listing: Listing, person: str, session: str) -> dict[str, Any] | None:
    """That person's submission to this study, or None if Prolific says that there is none."""
    try:
        remote: dict[str, Any] = api.get(f"submissions/{session}/")
    except NotDone as error:
        if not error.is_a_verdict:
            raise
        api.get(f"studies/{listing.remote_id}/")  # raises if everything is being refused
        return None
    ours = listing.remote_id in (remote.get("study_id"), remote.get("parent_study_id"))
    return remote if ours and remote.get("participant") == person else None


def read_again(api: Api, submission: Submission) -> None:
    asked_at = timezone.now()
    if remote := fetch(api, submission.listing, submission.person_id, submission.remote_id):
        take_in(submission, remote, asked_at)
    elif submission.proof == Proof.PENDING:
        with transaction.atomic():
            if _lock(submission):
                leaving.mark_as_left(submission.participant, "Prolific has no such submission")
                Submission.objects.filter(pk=submission.pk).update(proof=Proof.REFUTED)
        submission.proof = Proof.REFUTED


def take_in(submission: Submission, remote: dict[str, Any], asked_at: datetime) -> None:
    """`remote` is a row of the list or a single submission, which name some fields differently."""
    began, ended = (parse_datetime(remote.get(key) or "") for key in ("started_at", "completed_at"))
    code = remote.get("entered_code") or remote.get("study_code") or ""
    values = {
        "proof": Proof.VERIFIED,
        "entered_code": code.replace("\0", "").strip()[:100],
        "return_requested": submission.return_requested or bool(remote.get("return_requested")),
        "seconds": (ended - began).total_seconds() if began and ended else submission.seconds,
    }
    record(submission, remote["status"], asked_at, **values)


def record(submission: Submission, status: str, asked_at: datetime, **values: Any) -> None:
    """A new status and its effect on their tasks, together."""
    values["status"] = status
    if all(getattr(submission, name) == value for name, value in values.items()):
        return
    with transaction.atomic():
        if (participant := _lock(submission)) is None:
            return
        # A poll and a webhook race here, and the one that asked later wins.
        row = Submission.objects.filter(pk=submission.pk, status_at__lte=asked_at)
        is_news = row.exclude(status=status).exists()
        row.update(status_at=asked_at, **values)
        # Someone who did the work, and only missed entering the code, keeps their labels.
        gone = status == Status.RETURNED or (status == Status.TIMED_OUT and not participant.ending)
        if is_news and gone:
            leaving.mark_as_left(participant, REASONS[Status(status)])


def _lock(submission: Submission) -> Participant | None:
    """None if they were erased meanwhile."""
    try:
        return seats.locked(submission.participant)
    except Participant.DoesNotExist:
        return None
