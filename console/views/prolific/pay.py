"""Hourly rates, and bonuses."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from annotation.roles import Right
from console.access import needs, researcher
from console.forms.prolific import ExtraForm, PayForm
from console.views.prolific.frame import chosen_in, listing_view, show
from recruitment import bonuses, rights
from recruitment.ledger import ledger_of
from recruitment.models import Listing, Payout
from recruitment.pay import set_terms
from tabular.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
@listing_view
def rates(request: HttpRequest, listing: Listing) -> HttpResponse:
    form = PayForm(listing, request.POST or None)
    if form.is_valid():
        rights.check_may_pay(researcher(request), listing)
        set_terms(listing, request.user, **form.cleaned_data)
        return redirect("prolific-pay", listing.study.slug)
    ledger = ledger_of(listing)
    due = [line.due for line in ledger.lines if line.due]
    known = [rate for rate in ledger.rates if rate.hourly]
    return show(
        request,
        listing,
        "pay",
        form=form,
        rates=ledger.rates,
        known=known,
        scale=max([listing.target_rate, *(rate.hourly_with_top_up or 0 for rate in known)]),
        due={"people": len(due), "amount": sum(due)},
        payouts=listing.payouts.order_by("-pk"),
    )


@require_POST
@listing_view
def prepare(request: HttpRequest, listing: Listing) -> HttpResponse:
    rights.check_may_pay(researcher(request), listing)
    extra = ExtraForm(request.POST).checked()["extra"] if "extra" in request.POST else None
    made = bonuses.prepare(listing, extra, chosen_in(request))
    return redirect("prolific-payout", listing.study.slug, made.pk)


@require_http_methods(["GET", "HEAD", "POST"])
@listing_view
@needs(Right.CHANGE)
def payout(request: HttpRequest, listing: Listing, pk: int) -> HttpResponse:
    found, user = get_object_or_404(listing.payouts, pk=pk), researcher(request)
    if found.by_api:
        rights.check_may_spend(user)
    else:
        rights.check_owns(user, listing.study)
    if request.method != "POST":
        to_paste = found.state == Payout.State.PREPARED and not found.by_api
        rows = found.bonuses.select_related("submission__participant__rater").order_by("pk")
        ids = bonuses.as_list(found) if to_paste else ""
        return show(request, listing, "payout", payout=found, rows=rows, ids=ids)
    match request.POST.get("action"):
        case "pay":
            bonuses.pay(found, user)
            messages.success(request, "The bonuses are paid.")
        case "discard":
            bonuses.discard(found, user)
        case "was-paid" | "was-not-paid" as verdict:
            bonuses.settle(found, user, paid=verdict == "was-paid")
        case _:
            raise InputError("Choose what to do with the payout.")
    return redirect("prolific-pay", listing.study.slug)
