"""Deciding on a submission's pay. Whether its labels count is decided in `annotation`.

Without the API the researcher acts on Prolific's site, and these functions keep the record.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from recruitment import acts, following, statuses
from recruitment.api import Api
from recruitment.ledger import Line, ledger_of
from recruitment.models import Listing, Submission
from tabular.errors import InputError

Status = Submission.Status

SHORTEST_REJECTION = 100
BY_HAND = " (done by hand on Prolific)"


def approvable(listing: Listing, chosen: Collection[int] | None = None) -> list[Line]:
    """The chosen submissions that can be approved or, with no choice, all that are ready."""
    lines = [line for line in ledger_of(listing).lines if line.undecided]
    if chosen is None:
        return [line for line in lines if line.ready]
    return [line for line in lines if line.submission.pk in chosen]


@transaction.atomic
def approve(listing: Listing, who: object, chosen: Collection[int]) -> int:
    listing.lock()
    if not (lines := approvable(listing, chosen)):
        return 0
    rows = listing.submissions.filter(pk__in=[line.submission.pk for line in lines])
    what = f"Approve {', '.join(str(line.person) for line in lines)}"
    if listing.connected:
        rows.update(approver=str(who))
        following.start(listing)
    else:
        rows.update(status=Status.APPROVED, status_at=timezone.now(), approver="")
    acts.note(listing, who, what if listing.connected else what + BY_HAND)
    return len(lines)


def line_of(listing: Listing, pk: int) -> Line | None:
    return next((line for line in ledger_of(listing).lines if line.submission.pk == pk), None)


def request_return(line: Line, who: object, reason: str) -> None:
    if not line.undecided or line.submission.return_requested:
        raise InputError(f"{line.person} is decided, or has been asked already.")
    with _deciding(line, who, f"Ask {line.person} for a return: {reason}") as api:
        if api:
            path = f"submissions/{line.submission.remote_id}/request-return/"
            api.post(path, {"request_return_reasons": [reason]})
    Submission.objects.filter(pk=line.submission.pk).update(return_requested=True)


def reject(line: Line, who: object, category: str, message: str) -> None:
    if not line.undecided or category not in line.grounds:
        raise InputError(f"Prolific's policy gives no such ground to reject {line.person}.")
    if len(message) < SHORTEST_REJECTION:
        raise InputError(f"Explain the rejection in {SHORTEST_REJECTION} characters or more.")
    status = Status.REJECTED
    with _deciding(line, who, f"Reject {line.person}: {line.grounds[category]}") as api:
        if api:
            body = {"action": "REJECT", "rejection_category": category, "message": message}
            path = f"submissions/{line.submission.remote_id}/transition/"
            status = api.post(path, body, repeatable=True)["status"]
    _record(line, status)


def note_departure(line: Line, who: object, status: str) -> None:
    """Without the API: Prolific's site shows that they returned it, or timed out."""
    if line.listing.connected or not line.undecided:
        raise InputError(f"The status of {line.person} is known already.")
    _record(line, status)
    acts.note(line.listing, who, f"Record {line.person} as {status.lower()}")


def _record(line: Line, status: str) -> None:
    """Unless they were erased meanwhile."""
    if submission := line.listing.submissions.filter(pk=line.submission.pk).first():
        statuses.record(submission, status, timezone.now())


@contextmanager
def _deciding(line: Line, who: object, what: str) -> Iterator[Api | None]:
    listing = line.listing
    with acts.attempt(listing, who, what if listing.connected else what + BY_HAND):
        yield Api(listing) if listing.connected else None
