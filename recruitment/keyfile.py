"""The one file that ties pseudonyms to Prolific's ids."""

from recruitment import acts
from recruitment.links import PLAIN, normal_id
from recruitment.models import Listing, Submission
from tabular.errors import InputError

NAME = "the key file of Prolific ids"
COLUMNS = {"rater": str, "arm": str, "participant_id": str, "submission_id": str, "status": str}


def key_rows(listing: Listing, who: object) -> list[tuple[str, ...]]:
    acts.note(listing, who, "Download the key file")
    people = listing.submissions.filter(participant__rater__simulated=False).order_by("pk")
    names = ("participant__rater__name", "participant__arm__name")
    return list(people.values_list(*names, "person_id", "remote_id", "status"))


def look_up(listing: Listing, who: object, id: str) -> Submission:
    """For someone who writes on Prolific, to ask about their pay or to be erased."""
    id = normal_id(id.strip())
    known = listing.submissions.filter(person_id=id).order_by("pk")
    if not PLAIN.fullmatch(id) or (found := known.last()) is None:
        raise InputError("Nobody with that Prolific id has joined this study.")
    acts.note(listing, who, f"Find {found} by their Prolific id")
    return found
