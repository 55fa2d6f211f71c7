"""The signed token that Prolific can add to an arrival's link."""

from typing import Any
from urllib.parse import urlsplit

import jwt
from django.core.cache import cache

from recruitment.api import Api
from recruitment.links import PARAMETERS, Arrival, TurnedAway
from recruitment.models import Listing

KEYS = "/.well-known/study/jwks.json"
KEEP_KEYS_SECONDS = 12 * 60 * 60
CLOCK_SKEW_SECONDS = 30


def check(api: Api, listing: Listing, arrival: Arrival, token: str) -> None:
    """Raises a ProlificError where the keys can't be had."""
    try:
        claims = jwt.decode(
            token,
            _key(api, jwt.get_unverified_header(token).get("kid")),
            algorithms=["RS256"],
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "aud", "sub"], "verify_aud": False},
        )
    except jwt.ExpiredSignatureError:
        raise TurnedAway("expired") from None
    except jwt.PyJWTError:
        raise TurnedAway("unknown") from None
    expected = dict(zip(PARAMETERS, arrival, strict=True)) | {"workspace_id": listing.workspace}
    if (
        claims["sub"] != arrival.session
        # The audience is the link, and its query differs from one arrival to the next.
        or urlsplit(str(claims["aud"]))[:3] != urlsplit(listing.link)[:3]
        or not expected.items() <= claims.get("prolific", {}).items()
    ):
        raise TurnedAway("unknown")


def _key(api: Api, name: str | None) -> jwt.PyJWK:
    keys: dict[str | None, Any] = cache.get(KEYS, {})
    if name not in keys:
        keys = {key["kid"]: key for key in api.get(KEYS)["keys"]}
        cache.set(KEYS, keys, KEEP_KEYS_SECONDS)
    if name not in keys:
        raise TurnedAway("unknown")
    return jwt.PyJWK(keys[name])
