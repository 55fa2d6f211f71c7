"""What the tab's pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotation.models import Study
from annotation.roles import RIGHTS, Right
from console.access import researcher, study_view
from recruitment import rights
from recruitment.models import Listing
from tabular.errors import InputError


def listing_view(
    view: Callable[Concatenate[HttpRequest, Listing, ...], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def wrapper(request: HttpRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
        if study.recruitment != "prolific":
            raise Http404
        try:
            return view(request, Listing.of(study), **kwargs)
        except InputError as error:
            if request.method == "POST":
                raise
            messages.error(request, str(error))
            return redirect("prolific", study.slug)

    return never_cache(study_view(wrapper))


def show(request: HttpRequest, listing: Listing, name: str, **context: Any) -> HttpResponse:
    user = researcher(request)
    may_change = Right.CHANGE in RIGHTS[listing.study.role]
    context |= {
        "study": listing.study,
        "listing": listing,
        "currency": listing.currency,
        "may_spend": may_change and rights.may_spend(user),
        "may_pay": may_change and rights.may_pay(user, listing),
        "owns": rights.owns(user, listing.study),
    }
    return render(request, f"console/prolific/{name}.html", context)


def chosen_in(request: HttpRequest) -> set[int]:
    values = (request.POST or request.GET).getlist("chosen")
    return {int(value) for value in values if value.isdecimal() and len(value) < 19}
