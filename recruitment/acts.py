"""The log of who did what."""

from collections.abc import Iterator
from contextlib import contextmanager

from recruitment.api import NotDone, ProlificError
from recruitment.models import Act, Listing
from recruitment.privacy import without_ids

NO_ANSWER = "No answer is recorded, so it may or may not have been done."
AUTOMATIC = "(automatic)"
OPERATOR = "(command line)"


def note(listing: Listing, who: object, what: str, trouble: str = "") -> Act:
    return listing.acts.create(who=str(who), what=without_ids(what), trouble=trouble)


@contextmanager
def attempt(listing: Listing, who: object, what: str) -> Iterator[None]:
    """Around a call to Prolific, outside any transaction: a crash still leaves its line."""
    line = Act.objects.filter(pk=note(listing, who, what, NO_ANSWER).pk)
    try:
        yield
    except ProlificError as error:
        line.update(trouble=str(error) if isinstance(error, NotDone) else f"{error} {NO_ANSWER}")
        raise
    line.update(trouble="")
