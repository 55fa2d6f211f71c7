"""The limits on a request, applied before anything reads its body."""

import math
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from accounts.browsers import known_as
from accounts.passwords import network_of
from accounts.tokens import digest
from annotation.views.pages import key_of
from rubricate.limits.allowance import Allowance
from tabular import limits

ENTRY = "s/<slug:token>/"
WORK = "annotate:work"
SIGN_INS = ("sign-in", "password-reset", "invitation")  # each hashes a password or sends mail


class LimitsMiddleware:
    """Stands before CsrfViewMiddleware, which would store any upload to look for its token."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.rates = {name: Allowance(*rate) for name, rate in settings.RATE_LIMITS.items()}
        self.people = self.rates["person"]
        self.tokens: set[str] = set()  # digests of the API tokens that worked when last sent

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        # Anyone can make up a cookie. It earns an allowance of its own by leading to a page.
        route, key = request.resolver_match, key_of(request)
        at_work = route and route.view_name == WORK and response.status_code == 200
        if at_work and key not in self.people and "HX-Redirect" not in response:
            self.people.take(key)
        if getattr(request, "auth", None):  # the API has accepted the token
            self.tokens.add(_token_of(request))
        elif response.status_code == 401:
            self.tokens.discard(_token_of(request))
        return response

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponse], *_: object
    ) -> HttpResponse | None:
        declared = request.META.get("CONTENT_LENGTH") or 0
        try:
            size = int(declared)  # Django reads no more than this
        except ValueError:
            size = 0
        if request.path.startswith("/api/") and getattr(view, "csrf_exempt", False):
            # The API asks who it is before it reads the body.
            return _api_refusal() if size > _upload_bytes() else self._count_api_stranger(request)
        researcher = getattr(view, "login_required", True) and request.user.is_authenticated
        may_upload = researcher and request.content_type == "multipart/form-data"
        if size > (_upload_bytes() if may_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE):
            signed_out = getattr(view, "login_required", True) and not researcher
            context = {"upload": may_upload, "signed_out": signed_out}
            return _too_large(size, context)
        if researcher:
            wait = self.people.take(request.user.pk)
        elif (key := key_of(request)) in self.people:
            wait = self.people.take(key)
        else:
            wait = self.rates["address"].take(_whence(request))
        if wait:
            return _too_many(request, wait)
        return self._count_entry(request) or _refuse_if_cut_off(request, size)

    def _count_api_stranger(self, request: HttpRequest) -> HttpResponse | None:
        """The API counts its users itself."""
        if _token_of(request) in self.tokens or request.user.is_authenticated:
            return None
        if not (seconds := math.ceil(self.rates["address"].take(network_of(request)))):
            return None
        detail = "Too many requests without a valid token have come from this address."
        return JsonResponse({"detail": detail}, status=429, headers={"Retry-After": str(seconds)})

    def _count_entry(self, request: HttpRequest) -> HttpResponse | None:
        """Each consent form that is sent counts as a join, by link and from Prolific alike."""
        if request.method != "POST" or not (route := request.resolver_match):
            return None
        if route.route == ENTRY:
            study = route.kwargs["token"][:100]
            wait = self.rates["joins from an address"].take((study, network_of(request)))
            if wait := wait or self.rates["joins"].take(study):
                return _too_many(request, wait, joining=True)
        elif route.view_name in SIGN_INS:
            wait = self.rates["sign-ins from an address"].take(_whence(request))
            return _too_many(request, wait) if wait else None
        return None


def _refuse_if_cut_off(request: HttpRequest, size: int) -> HttpResponse | None:
    """When a connection breaks, the server passes on what has come. Half a form is still a form,
    and its answers would be stored in place of those that are sent again."""
    if request.content_type == "application/x-www-form-urlencoded" and len(request.body) < size:
        return HttpResponse("Only a part of the form has arrived.", "text/plain", status=400)
    return None


def _token_of(request: HttpRequest) -> str:
    return digest("".join(request.headers.get("Authorization", "").split()[1:]))


def _whence(request: HttpRequest) -> str | None:
    return known_as(request) or network_of(request)


def _upload_bytes() -> int:
    return limits.FILE_BYTES + int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _api_refusal() -> HttpResponse:
    detail = f"The request is larger than {limits.in_units(limits.FILE_BYTES)}. Split it."
    return JsonResponse({"detail": detail}, status=413)


def _too_large(size: int, context: dict[str, object]) -> HttpResponse:
    most = limits.FILE_BYTES if context["upload"] else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    context |= {"size": limits.in_units(size), "most": limits.in_units(most)}
    return HttpResponse(render_to_string("413.html", context), status=413)


def _too_many(request: HttpRequest, wait: float, *, joining: bool = False) -> HttpResponse:
    """htmx leaves an annotator's page as it is. Without it, their answers come back in a form."""
    context: dict[str, object] = {"seconds": math.ceil(wait), "joining": joining}
    keep = request.method == "POST" and request.path.startswith("/s/")
    if keep and "HX-Request" not in request.headers:
        context["fields"] = [(name, each) for name, given in request.POST.lists() for each in given]
    headers = {"Retry-After": str(context["seconds"]), "Cache-Control": "no-store"}
    return HttpResponse(render_to_string("429.html", context), status=429, headers=headers)
