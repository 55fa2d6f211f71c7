"""Calls to Prolific. The token is read here and nowhere else."""

import ssl
import time
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any

from django.conf import settings

from recruitment.models import Listing
from recruitment.privacy import without_ids
from tabular.errors import InputError

if TYPE_CHECKING:
    import httpx2

SECONDS = 20
SECONDS_IN_A_HURRY = 4
ATTEMPTS = 4
LONGEST_WAIT = 10
PAGE_SIZE = 100


class ProlificError(InputError):
    """A call failed. Unless it is `NotDone`, it may still have taken effect."""


class NotDone(ProlificError):
    """The call certainly had no effect. `status` is 0 if it never reached Prolific."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_a_verdict(self) -> bool:
        """Prolific judged the request itself, so trying later would not help."""
        return self.status not in (0, 401, 429)


class Api:
    """In a `hurry`, as when a participant waits, a call gets one short attempt."""

    def __init__(self, listing: Listing, *, hurry: bool = False) -> None:
        if listing.study.is_demo:
            raise InputError("A demo or a dry run never reaches Prolific.")
        if not listing.can_connect:
            raise InputError("This server has no Prolific token. Its operator sets PROLIFIC_TOKEN.")
        self.hurry = hurry

    def get(self, path: str, **params: Any) -> Any:
        return _json(self.send("GET", path, params=params, repeatable=True))

    def post(self, path: str, body: object, *, repeatable: bool = False) -> Any:
        return _json(self.send("POST", path, json=body, repeatable=repeatable))

    def rows(self, path: str, **params: Any) -> Iterator[dict[str, Any]]:
        """Every page. Prolific may serve shorter ones than asked for, so only no news ends it."""
        seen: set[str] = set()
        for page in count(1):
            try:
                found = self.get(path, page=page, page_size=PAGE_SIZE, **params)["results"]
            except NotDone as error:
                if page == 1 or error.status != 404:
                    raise
                return
            if not (new := [row for row in found if row["id"] not in seen]):
                return
            seen.update(row["id"] for row in new)
            yield from new

    def send(
        self, method: str, path: str, *, repeatable: bool = False, **request: Any
    ) -> "httpx2.Response":
        """Only a `repeatable` call is ever sent twice. A relative path is under /api/v1/."""
        attempts = ATTEMPTS if repeatable and not self.hurry else 1
        for attempt in range(1, attempts + 1):
            response = self._once(method, path, request)
            if attempt == attempts or response.status_code not in (429, 500, 502, 503, 504):
                break
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else 2**attempt / 4
            if wait > LONGEST_WAIT:
                break
            time.sleep(wait)
        if response.is_client_error and response.status_code != 408:
            raise NotDone(_refusal(response), response.status_code)
        if not response.is_success:
            raise ProlificError(f"Prolific had a fault (status {response.status_code}).")
        return response

    def _once(self, method: str, path: str, request: dict[str, Any]) -> "httpx2.Response":
        import httpx2

        try:
            return httpx2.request(
                method,
                settings.PROLIFIC_URL + (path if path.startswith("/") else f"/api/v1/{path}"),
                headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
                timeout=SECONDS_IN_A_HURRY if self.hurry else SECONDS,
                verify=_certificates(),
                **request,
            )
        # Without their cause, which can quote a header, and so the token.
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise NotDone("Prolific can't be reached.") from None
        except (httpx2.HTTPError, UnicodeError):
            raise ProlificError("Prolific did not answer.") from None


@cache
def _certificates() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def _json(response: "httpx2.Response") -> Any:
    try:
        return response.json()
    except ValueError:
        raise ProlificError("Prolific's answer can't be read.") from None


def _refusal(response: "httpx2.Response") -> str:
    if response.status_code == 401:
        return "Prolific does not accept this server's token."
    if response.status_code == 429:
        return "Prolific asks for a pause. Try again in a minute."
    try:
        body = response.json()
        detail = _words(body.get("error", body)["detail"])
    except (ValueError, LookupError, TypeError, AttributeError):
        detail = f"status {response.status_code}"
    detail = without_ids(detail.replace(settings.PROLIFIC_TOKEN, "[token]"))
    return f"Prolific refused: {detail[:500]}"


def _words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{name}: {_words(each)}" for name, each in detail.items())
    return " ".join(map(_words, detail)) if isinstance(detail, list) else str(detail)
