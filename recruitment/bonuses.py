"""Paying bonuses, each at most once.

Prolific pays again whenever the call is repeated. So a payout is committed as `unknown` before
its one call goes out, no job ever makes that call, and only a person can settle an unknown one.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from recruitment import acts
from recruitment.api import Api, NotDone, ProlificError
from recruitment.ledger import ledger_of
from recruitment.models import Bonus, Listing, Payout
from recruitment.money import decimal, money
from tabular.errors import InputError

State = Payout.State

MOST_PEOPLE = 200  # in one call, as Prolific advises
SETTLING_TIME = timedelta(minutes=30)  # Prolific pays "in the following minutes"
WITNESSES = 5


def prepare(listing: Listing, extra: int | None = None, chosen: Collection[int] = ()) -> Payout:
    """What is due or, given an `extra` amount, that for each chosen submission. Pays nothing."""
    with transaction.atomic():
        listing.lock()
        if waiting := listing.payouts.filter(state=State.PREPARED).first():
            if extra or waiting.extra:
                raise InputError("Another payout is prepared. Pay it or discard it first.")
            return waiting
        lines = [line for line in ledger_of(listing).lines if line.payable]
        if extra:
            amounts = [(line, extra) for line in lines if line.submission.pk in chosen]
        else:
            amounts = [(line, line.due) for line in lines if line.due][:MOST_PEOPLE]
        if not 0 < len(amounts) <= MOST_PEOPLE:
            raise InputError(f"Choose 1 to {MOST_PEOPLE} people." if extra else "No bonus is due.")
        payout = listing.payouts.create(
            extra=bool(extra),
            by_api=listing.connected,
            people=len(amounts),
            amount=sum(cents for _, cents in amounts),
        )
        Bonus.objects.bulk_create(
            Bonus(payout=payout, submission_id=line.submission.pk, amount=cents)
            for line, cents in amounts
        )
    if payout.by_api:
        _set_up(payout)
    return payout


def as_list(payout: Payout) -> str:
    """In whole currency, not cents. Prolific's form takes participants, and its API submissions."""
    id_field = "submission__remote_id" if payout.by_api else "submission__person_id"
    rows = payout.bonuses.order_by("pk").values_list(id_field, "amount")
    return "\n".join(f"{id},{decimal(cents)}" for id, cents in rows)


def pay(payout: Payout, who: object) -> None:
    """Through the API, or else record that the list was pasted into Prolific."""
    listing = payout.listing
    if not payout.by_api:
        with transaction.atomic():
            _move(payout, State.PREPARED, State.PAID)
            acts.note(listing, who, f"Pay {_describe(payout)} (done by hand on Prolific)")
        return
    api = Api(listing)
    if not payout.remote_id:
        raise InputError("Prolific has not priced this payout. Discard it, and prepare it again.")
    _check_still_due(payout)
    if listing.may_be_behind and not payout.extra and payout.state == State.PREPARED:
        _catch_up(api, payout, who)
    with transaction.atomic(durable=True):  # two clicks race here, and one goes on
        _move(payout, State.PREPARED, State.UNKNOWN)
    try:
        with acts.attempt(listing, who, f"Pay {_describe(payout)}"):
            api.send("POST", f"bulk-bonus-payments/{payout.remote_id}/pay/")
    except NotDone:
        _move(payout, State.UNKNOWN, State.VOID)
        raise
    Payout.objects.filter(pk=payout.pk).update(state=State.PAID, changed_at=timezone.now())


@transaction.atomic
def discard(payout: Payout, who: object) -> None:
    _move(payout, State.PREPARED, State.VOID)
    acts.note(payout.listing, who, f"Discard {_describe(payout)}")


def settle(payout: Payout, who: object, *, paid: bool) -> None:
    """They have looked on Prolific. Saying that it was not paid makes its bonuses due again."""
    if payout.state == State.UNKNOWN and not paid:
        if timezone.now() < payout.changed_at + SETTLING_TIME:
            raise InputError("Prolific may still be paying it. Look again after half an hour.")
        if payout.by_api and payout.listing.remote_id and _shows_on_prolific(payout):
            raise InputError("Prolific shows these bonuses as paid, so they can't be paid again.")
    with transaction.atomic():
        _move(payout, State.UNKNOWN, State.PAID if paid else State.VOID)
        verdict = "paid" if paid else "not paid"
        acts.note(payout.listing, who, f"Settle {_describe(payout)} as {verdict}")


def _check_still_due(payout: Payout) -> None:
    """Since it was prepared, someone may have got the reward, or a median may have fallen."""
    if payout.extra or payout.state != State.PREPARED:
        return
    included = set(payout.bonuses.values_list("submission", flat=True))
    for line in ledger_of(payout.listing).lines:
        if line.submission.pk in included and line.held > line.owed:
            raise InputError(
                f"{line.person} is now owed less than this, so nothing is paid. Discard the "
                "payout, and prepare it again."
            )


def _set_up(payout: Payout) -> None:
    body = {"study_id": payout.listing.remote_id, "csv_bonuses": as_list(payout)}
    try:
        remote = Api(payout.listing).post("submissions/bonus-payments/", body, repeatable=True)
        if round(remote.get("amount", payout.amount)) != payout.amount:
            raise ProlificError("Prolific read another total than was sent, so nothing is paid.")
    except ProlificError:
        _move(payout, State.PREPARED, State.VOID)
        raise
    payout.remote_id, payout.cost = remote["id"], round(remote["total_amount"])
    payout.save(update_fields=["remote_id", "cost"])


def _catch_up(api: Api, payout: Payout, who: object) -> None:
    """Ask Prolific about each person. What it has paid, and these records lack, is recorded."""
    bonuses = payout.bonuses.select_related("submission")
    known = [State.PAID, State.UNKNOWN]
    found = {bonus: min(bonus.amount, _unrecorded(api, bonus, known)) for bonus in bonuses}
    if not (paid := {bonus: cents for bonus, cents in found.items() if cents > 0}):
        return
    with transaction.atomic():
        _move(payout, State.PREPARED, State.VOID)
        record = payout.listing.payouts.create(
            state=State.PAID, by_api=True, people=len(paid), amount=sum(paid.values())
        )
        Bonus.objects.bulk_create(
            Bonus(payout=record, submission=bonus.submission, amount=cents)
            for bonus, cents in paid.items()
        )
        acts.note(payout.listing, who, f"Record {_describe(record)}, which Prolific shows as paid")
    raise InputError(
        f"Prolific has paid {len(paid):,} of these people already, so nothing was paid now. That is"
        " recorded. Prepare a new payout for anything that is still due."
    )


def _shows_on_prolific(payout: Payout) -> bool:
    api, bonuses = Api(payout.listing), payout.bonuses.select_related("submission").order_by("pk")
    return any(_unrecorded(api, each, [State.PAID]) >= each.amount for each in bonuses[:WITNESSES])


def _unrecorded(api: Api, bonus: Bonus, states: Collection[str]) -> int:
    """The cents that Prolific has paid that person, beyond their payouts in these states."""
    earlier = bonus.submission.bonuses.filter(payout__state__in=states)
    known = earlier.aggregate(cents=Sum("amount", default=0))["cents"]
    remote = api.get(f"submissions/{bonus.submission.remote_id}/")
    return round(float(sum(remote.get("bonus_payments") or ()) - known))


def _move(payout: Payout, source: str, state: str) -> None:
    row = Payout.objects.filter(pk=payout.pk, state=source)
    if not row.update(state=state, changed_at=timezone.now()):
        raise InputError("This payout has been dealt with already, so nothing more was done.")


def _describe(payout: Payout) -> str:
    amount = money(payout.amount, payout.listing.currency)
    return f"{payout} ({amount} in bonuses to {payout.people:,})"
