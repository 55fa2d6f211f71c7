"""What people are still owed, before the only record of it is erased or deleted."""

from annotation.models import Participant, Study
from recruitment import acts
from recruitment.ledger import ledger_of
from recruitment.models import Listing
from recruitment.money import money
from tabular.errors import InputError


def debts_of(study: Study, person: Participant | None = None) -> str:
    """In words, to everyone or to that person. Empty if all is settled."""
    if study.recruitment != "prolific" or study.is_demo:
        return ""
    listing = Listing.of(study)
    lines = [line for line in ledger_of(listing).lines if not person or person.pk == line.person.pk]
    debts = []
    if unreviewed := sum(line.may_earn_reward for line in lines):
        debts.append(f"the review of {unreviewed:,} submission{'s' * (unreviewed > 1)}")
    if cents := sum(line.due + sum(line.bonuses.values()) - line.paid for line in lines):
        debts.append(f"{money(cents, listing.currency)} in bonuses")
    return " and ".join(debts)


def check_settled(
    study: Study, who: object, person: Participant | None = None, *, waived: bool
) -> None:
    """A debt can be `waived`: erasure is a right, and a researcher's own test is owed nothing."""
    if not (debts := debts_of(study, person)):
        return
    if not waived:
        raise InputError(f"Nothing was removed. Still owed on Prolific: {debts}.")
    acts.note(Listing.of(study), who, f"Remove {person or study}, though still owed: {debts}")
