"""The link and the codes, and the study on Prolific."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import progress
from annotation.roles import Right
from annotation.views.pages import absolute
from console.access import needs, researcher
from console.forms.prolific import ConnectForm, DraftForm, PlacesForm, PurchaseForm
from console.views.overview import LOOPBACK
from console.views.prolific.frame import listing_view, show
from recruitment import following, launching, rights
from recruitment.codes import KINDS
from recruitment.links import QUERY
from recruitment.models import Listing, Webhook
from tabular.errors import InputError

DESCRIPTION = "You will read short texts and answer questions about them."


@require_safe
@listing_view
def launch(request: HttpRequest, listing: Listing) -> HttpResponse:
    link = absolute(request, listing.study.entry_path)
    return show(
        request,
        listing,
        "launch",
        link=link + QUERY,
        is_local=_is_local(link),
        codes=[(kind, listing.codes[name]) for name, kind in KINDS.items()],
        needed=_places_needed(listing),
        hooked=Webhook.objects.filter(workspace=listing.workspace).exists(),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@listing_view
@needs(Right.CHANGE)
def draft(request: HttpRequest, listing: Listing) -> HttpResponse:
    rights.check_may_spend(researcher(request))
    link = absolute(request, listing.study.entry_path)
    if _is_local(link) and not _is_local(settings.PROLIFIC_URL):
        raise InputError("Participants can't reach this address. Set RUBRICATE_URL first.")
    initial = listing.form or {
        "description": DESCRIPTION,
        "places": _places_needed(listing) or None,
        "warning": "sensitive" if listing.study.content_warning else "",
    }
    form = DraftForm(launching.projects(listing), request.POST or None, initial)
    if form.is_valid():
        try:
            launching.save_draft(listing, request.user, launching.Draft(**form.cleaned_data), link)
            return redirect("prolific-buy", listing.study.slug)
        except InputError as error:
            form.add_error(None, str(error))
    return show(request, listing, "draft", form=form)


@require_http_methods(["GET", "HEAD", "POST"])
@listing_view
@needs(Right.CHANGE)
def buy(request: HttpRequest, listing: Listing) -> HttpResponse:
    """The confirmation of publishing, or of more places."""
    _check_may_steer(request, listing)
    if request.method == "POST":
        launching.buy(listing, request.user, **PurchaseForm(request.POST).checked())
        messages.success(request, f"Prolific is filling {listing.places:,} places.")
        return redirect("prolific", listing.study.slug)
    wanted = PlacesForm(request.GET).checked() if request.GET else {}
    quote = launching.quote(listing, **wanted)
    hourly = listing.minutes and (listing.reward or 0) * 60 / listing.minutes
    return show(request, listing, "buy", quote=quote, hourly=hourly)


@require_POST
@listing_view
def move(request: HttpRequest, listing: Listing) -> HttpResponse:
    _check_may_steer(request, listing)
    if (action := request.POST.get("action", "")) not in ("PAUSE", "START", "STOP"):
        raise Http404
    launching.move(listing, request.user, action)
    return redirect("prolific", listing.study.slug)


@require_POST
@listing_view
def connect(request: HttpRequest, listing: Listing) -> HttpResponse:
    rights.check_may_spend(researcher(request))
    launching.connect(listing, request.user, **ConnectForm(request.POST).checked())
    return redirect("prolific", listing.study.slug)


@require_POST
@listing_view
def refresh(request: HttpRequest, listing: Listing) -> HttpResponse:
    if listing.connected:
        following.start(listing)
    return redirect("prolific-review", listing.study.slug)


def _check_may_steer(request: HttpRequest, listing: Listing) -> None:
    rights.check_may_spend(researcher(request))
    if not listing.connected:
        raise InputError("Create the study on Prolific first.")


def _places_needed(listing: Listing) -> int:
    study = listing.study
    return progress.people_needed(study) * study.arms.count() if study.n_tasks else 0


def _is_local(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK
