"""Records that come from an archive or a backup lack whatever was paid since it was made.

So a payout that was prepared counts as one that may have gone out, and from then on Prolific is
asked about each person before they are paid: see recruitment.bonuses.
"""

from django.db.models import QuerySet
from django.utils import timezone

from recruitment import acts
from recruitment.models import Listing, Payout


def doubt_payments(listings: QuerySet[Listing], source: str) -> list[str]:
    """`source` is "archive" or "backup". Returns what the user should know."""
    notes = []
    for listing in listings.select_related("study"):
        listing.update(may_be_behind=True)
        prepared = listing.payouts.filter(state=Payout.State.PREPARED)
        doubtful = prepared.update(state=Payout.State.UNKNOWN, changed_at=timezone.now())
        if listing.submissions.exists() and not listing.study.is_demo:
            acts.note(listing, acts.AUTOMATIC, f"Read these records from the {source}")
            notes.append(
                f"“{listing.study}” does not know of Prolific payments since the {source} was made."
                + " A prepared payout may have gone out: settle it on the Prolific tab." * doubtful
            )
    return notes
