"""Approving, asking for a return, and rejecting."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.logbook import Action, record
from annotation.roles import Right
from console.access import actor, needs, researcher
from console.forms.prolific import RejectionForm, ReturnForm
from console.views.prolific.frame import chosen_in, listing_view, show
from jobs import control
from recruitment import following, reviewing, rights
from recruitment.ledger import ledger_of
from recruitment.models import Listing, Submission
from tabular.errors import InputError

DEPARTURES = (Submission.Status.RETURNED, Submission.Status.TIMED_OUT)


@require_safe
@listing_view
def review(request: HttpRequest, listing: Listing) -> HttpResponse:
    lines = sorted(ledger_of(listing).lines, key=lambda ln: (not ln.needs_a_look, not ln.ready))
    return show(
        request,
        listing,
        "review",
        page=Paginator(lines, 100).get_page(request.GET.get("page")),
        ready=sum(line.ready for line in lines),
        doubtful=sum(line.needs_a_look for line in lines),
        approved=sum(line.submission.status == Submission.Status.APPROVED for line in lines),
        sending=sum(bool(line.submission.approver) for line in lines),
        job=control.latest(following.KIND, listing.study.subject),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@listing_view
@needs(Right.CHANGE)
def approve(request: HttpRequest, listing: Listing) -> HttpResponse:
    """The confirmation names each submission, so nobody who came since is approved unseen."""
    rights.check_may_pay(researcher(request), listing)
    if request.method == "POST":
        count = reviewing.approve(listing, request.user, chosen_in(request))
        done = "on their way to Prolific" if listing.connected else "recorded"
        messages.success(request, f"Approvals {done}: {count:,}.")
        return redirect("prolific-review", listing.study.slug)
    lines = reviewing.approvable(listing, chosen_in(request) if request.GET else None)
    if not lines:
        messages.warning(request, "Nobody there can be approved.")
        return redirect("prolific-review", listing.study.slug)
    ids = "" if listing.connected else "\n".join(line.submission.person_id for line in lines)
    total = listing.reward and listing.reward * len(lines)
    return show(request, listing, "approve", lines=lines, ids=ids, total=total)


@require_safe
@listing_view
def submission(request: HttpRequest, listing: Listing, pk: int) -> HttpResponse:
    if (line := reviewing.line_of(listing, pk)) is None:
        raise Http404
    reason = line.kind.return_reason if line.kind else "Did not finish the study"
    forms = {"returning": ReturnForm(initial={"reason": reason}), "rejecting": RejectionForm()}
    return show(request, listing, "submission", line=line, **forms)


@require_POST
@listing_view
def decide(request: HttpRequest, listing: Listing, pk: int) -> HttpResponse:
    rights.check_may_pay(researcher(request), listing)
    if (line := reviewing.line_of(listing, pk)) is None:
        raise Http404
    match request.POST.get("action", ""):
        case "return":
            reviewing.request_return(line, request.user, **ReturnForm(request.POST).checked())
        case "reject":
            reviewing.reject(line, request.user, **RejectionForm(request.POST).checked())
        case status if status in DEPARTURES:
            reviewing.note_departure(line, request.user, status)
            what = f"participant {line.person}, as {status.lower()} on Prolific"
            record(listing.study, actor(request), Action.EXCLUDE, what)
        case _:
            raise InputError("Choose what to do with the submission.")
    messages.success(request, f"Your decision on {line.person} is recorded.")
    return redirect("prolific-review", listing.study.slug)
