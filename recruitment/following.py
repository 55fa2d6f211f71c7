"""Polling Prolific, and sending it the approvals that wait."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation.models import Study
from jobs import control
from jobs.models import ACTIVE, Job
from recruitment import acts, launching, statuses
from recruitment.api import Api, NotDone, ProlificError
from recruitment.models import Listing, Submission
from tabular.errors import InputError

Status, Proof = Submission.Status, Submission.Proof

KIND = "follow_prolific"
WHILE_BUSY = timedelta(seconds=30)
WHILE_QUIET = timedelta(minutes=15)
APPROVALS_A_STEP = 25


def start(listing: Listing) -> Job:
    listing.update(due_at=timezone.now())  # a job that is just ending then has a successor
    return control.start(KIND, listing.study.subject, listing=listing.pk)


def run_here(listing: Listing) -> None:
    if not listing.connected:
        raise InputError(f"“{listing.study}” is not connected to Prolific, or there is no token.")
    control.run_here(KIND, listing.study.subject, listing=listing.pk)
    listing.refresh_from_db()
    if listing.trouble:
        raise InputError(listing.trouble)


def start_where_due() -> None:
    if settings.PROLIFIC_TOKEN:
        due = Listing.objects.filter(due_at__lte=timezone.now(), study__in=Study.objects.live())
        busy = Job.objects.filter(kind=KIND, state__in=ACTIVE).values_list("subject", flat=True)
        for listing in due.select_related("study"):
            if listing.connected and listing.study.subject not in busy:
                start(listing)


def step(job: Job) -> bool:
    """An outage fails no job: it is shown on the study's page, and the next poll tries again."""
    listing = Listing.objects.filter(pk=job.params["listing"]).select_related("study").first()
    if listing is None:
        return True
    Job.objects.filter(kind=KIND, subject=job.subject).exclude(state__in=ACTIVE).delete()
    listing.update(due_at=timezone.now() + WHILE_BUSY)
    trouble = ""
    if waiting := listing.submissions.exclude(approver="").count():
        job.progress(job.done, job.done + waiting)
        try:
            _send_approvals(listing, job)
            return False
        except ProlificError as error:
            trouble = str(error)
    try:
        poll(listing)
    except ProlificError as error:
        trouble = str(error)
    listing.update(trouble=trouble)
    return True


def poll(listing: Listing) -> None:
    api, asked_at = Api(listing), timezone.now()
    launching.read_study(listing)
    rows = api.rows("submissions/", study=listing.remote_id, ordering="started_at")
    remote = {(row["participant_id"], row["id"]): row for row in rows}
    for submission in listing.submissions.select_related("participant"):
        row = remote.pop((submission.person_id, submission.remote_id), None)
        if submission.proof == Proof.REFUTED:
            continue
        if row:
            statuses.take_in(submission, row, asked_at)
        elif submission.proof != Proof.NONE and submission.status not in statuses.FINAL:
            statuses.read_again(api, submission)
    strangers = sum(row["status"] == Status.AWAITING_REVIEW for row in remote.values())
    listing.update(strangers=strangers, read_at=asked_at)
    if listing.status == "ACTIVE" and listing.study.state != Study.State.OPEN:
        launching.move(listing, acts.AUTOMATIC, "PAUSE")  # or people come to a shut door
    _slow_down(listing)


def _slow_down(listing: Listing) -> None:
    expected = listing.submissions.filter(proof__in=[Proof.PENDING, Proof.VERIFIED])
    at_work = expected.filter(status__in=["", Status.RESERVED, Status.ACTIVE])
    waiting = expected.exclude(approver="")
    if listing.status in ("ACTIVE", "PUBLISHING") or (at_work | waiting).exists():
        return
    unreviewed = expected.filter(status=Status.AWAITING_REVIEW).exists()
    over = listing.study.state == Study.State.CLOSED and not unreviewed
    # Unless somebody has asked for another reading meanwhile.
    Listing.objects.filter(pk=listing.pk, due_at=listing.due_at).update(
        due_at=None if over else timezone.now() + WHILE_QUIET
    )


def _send_approvals(listing: Listing, job: Job) -> None:
    """Prolific ignores a repeated approval, so a step that was cut off can run again.

    The order is random, so that one that always fails does not hold up the rest.
    """
    api, waiting = Api(listing), listing.submissions.exclude(approver="").order_by("?")
    for submission in waiting.select_related("participant__rater")[:APPROVALS_A_STEP]:
        path, trouble = f"submissions/{submission.remote_id}/transition/", ""
        try:
            remote = api.post(path, {"action": "APPROVE"}, repeatable=True)
            statuses.record(submission, remote["status"], timezone.now())
        except NotDone as error:
            if not error.is_a_verdict:
                raise
            trouble = str(error)
        with transaction.atomic():
            job.progress(job.done + 1, job.total)
            listing.submissions.filter(pk=submission.pk).update(approver="")
            if trouble:
                acts.note(listing, submission.approver, f"Approve {submission}", trouble)
