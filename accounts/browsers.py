"""Browsers in which someone has signed in before.

A class shares one address, and so does everyone behind a proxy that was not named. Failures and
requests from a known browser are counted apart, so that nobody at its address can lock it out.
The cookie signs nobody in.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from accounts.tokens import digest

COOKIE = "rubricate_browser"
Response = TypeVar("Response", bound=HttpResponseBase)


def remember(response: Response, username: str) -> Response:
    response.set_cookie(
        COOKIE,
        Signer(salt=COOKIE).sign(digest(username)),
        max_age=timedelta(days=365),
        path=reverse("sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def known_as(request: HttpRequest) -> str:
    """The digest of the name that last signed in here, or nothing."""
    try:
        return Signer(salt=COOKIE).unsign(request.COOKIES.get(COOKIE, ""))
    except BadSignature:
        return ""


def counted_name(request: HttpRequest, credentials: Mapping[str, Any] | None) -> str:
    """What failed sign-ins are counted under. A stranger can't type the signed cookie as a name."""
    name = str((credentials or request.POST).get("username", ""))
    return request.COOKIES[COOKIE] if known_as(request) == digest(name) else name
