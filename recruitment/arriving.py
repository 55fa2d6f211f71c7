"""Letting in someone who comes from Prolific: once, and only by their whole link."""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation import joining
from annotation.models import Participant
from recruitment import statuses
from recruitment.api import Api, ProlificError
from recruitment.links import Arrival, TurnedAway
from recruitment.models import Listing, Submission

Status, Proof = Submission.Status, Submission.Proof


def returning(listing: Listing, arrival: Arrival) -> Participant | None:
    """Both ids must match. A Prolific id is known to every researcher that they have met."""
    own = _claims(listing, arrival).filter(person_id=arrival.person, remote_id=arrival.session)
    found = own.first()
    return found.participant if found else None


def vet(listing: Listing, arrival: Arrival, token: str) -> str:
    """Before a newcomer sees the consent form. Returns their `Submission.Proof`."""
    proof = _proof(listing, arrival, token) if listing.connected else Proof.NONE
    if proof == Proof.VERIFIED:  # a stranger may have used their id during an outage
        for claim in _claims(listing, arrival).filter(proof=Proof.PENDING):
            with suppress(ProlificError):
                statuses.read_again(Api(listing, hurry=True), claim)
    if _claims(listing, arrival).exists():
        raise TurnedAway("again")
    return proof


@transaction.atomic
def admit(listing: Listing, arrival: Arrival, proof: str) -> Participant:
    """After consent. Two devices or two clicks admit one person, to one arm."""
    listing.study.lock()
    if participant := returning(listing, arrival):
        return participant
    if _claims(listing, arrival).exists():
        raise TurnedAway("again")
    participant = joining.join(listing.study, joining.new_key())
    listing.submissions.create(
        participant=participant, person_id=arrival.person, remote_id=arrival.session, proof=proof
    )
    if listing.connected and listing.due_at is None:
        # Not in this transaction, which holds the arms: decisions on pay lock the listing first.
        transaction.on_commit(lambda: listing.update(due_at=timezone.now()))
    return participant


def _claims(listing: Listing, arrival: Arrival) -> QuerySet[Submission]:
    either = Q(person_id=arrival.person) | Q(remote_id=arrival.session)
    return listing.submissions.filter(either).exclude(proof=Proof.REFUTED)


def _proof(listing: Listing, arrival: Arrival, token: str) -> str:
    api, proof = Api(listing, hurry=True), Proof.PENDING
    if listing.signed:
        from recruitment import tokens

        with suppress(ProlificError):
            tokens.check(api, listing, arrival, token)
            proof = Proof.VERIFIED if arrival.study == listing.remote_id else proof
    try:
        remote = statuses.fetch(api, listing, arrival.person, arrival.session)
    except ProlificError:
        return proof
    if remote is None:
        raise TurnedAway("unknown")
    if remote["status"] in (*statuses.FINAL, Status.TIMED_OUT, Status.AWAITING_REVIEW):
        raise TurnedAway("over")
    return Proof.VERIFIED
