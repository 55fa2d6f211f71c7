"""What the annotator's views share."""

from functools import lru_cache
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.urls import reverse

from annotation.models import Participant, Study

COOKIE = "rubricate_participant"
COOKIE_SECONDS = 365 * 24 * 60 * 60


class Links(NamedTuple):
    """Where the annotator's templates point. A preview has its own."""

    entry: str
    work: str
    live: str
    guidelines: str


@lru_cache(maxsize=1024)
def links_for(token: str) -> Links:
    return Links(*(reverse(f"annotate:{name}", args=[token]) for name in Links._fields))


def page(request: HttpRequest, token: str, name: str, **context: Any) -> HttpResponse:
    """Without the context processors, which these pages have no use for."""
    usual = {"csrf_token": get_token(request), "links": links_for(token), "request": request}
    return HttpResponse(render_to_string(f"annotation/{name}.html", usual | context))


def key_of(request: HttpRequest) -> str:
    key = request.COOKIES.get(COOKIE, "")
    return key if key.isalnum() else ""


def participant_of(request: HttpRequest, token: str) -> Participant | None:
    """To read. Changing their work needs `annotation.seats`."""
    people = Participant.objects.exclude(arm__study__state=Study.State.DELETED)
    return people.filter(key=key_of(request), arm__study__token=token).first()


def remember(
    response: HttpResponse, token: str, key: str, seconds: int | None = COOKIE_SECONDS
) -> HttpResponse:
    """The cookie's path is the study's, so that one browser can take part in several."""
    response.set_cookie(
        COOKIE,
        key,
        max_age=seconds,
        path=links_for(token).entry,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def absolute(request: HttpRequest, path: str) -> str:
    """An address to hand to other people."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
