"""Talking to one server through the openai SDK. The key goes no further than this module."""

import json
import os
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

import httpx2
import openai

from llm_autolabel.catalogue import OPENAI_URL
from llm_autolabel.connections import is_loopback
from llm_autolabel.models import Cause, Connection
from llm_autolabel.replies import Reply, interpret
from llm_autolabel.requests import Body

SHORTEST_SECRET = 8  # a shorter key is a placeholder, which an answer may well contain
MASKED_KEY = re.compile(r"[\w-]+\*{4,}[\w-]*")


class Server:
    def __init__(self, connection: Connection, key: str) -> None:
        self.connection, self._key = connection, key
        self.client = openai.OpenAI(
            api_key=key or "none",  # given None, the SDK would take OPENAI_API_KEY
            admin_api_key="",
            base_url=connection.base_url,
            max_retries=0,  # each attempt must pass the budget
            timeout=httpx2.Timeout(connection.timeout, connect=10),
            default_headers=_headers(connection, key),  # type: ignore[arg-type]
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not is_loopback(connection.base_url),  # no proxy for a local server
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            ),
        )

    def ask(self, body: Body) -> Reply:
        began = time.monotonic()
        try:
            # The typed method would spend more time on checking the body than the call takes.
            response = self.client.post("/chat/completions", body=body, cast_to=httpx2.Response)
            reply = self.read(response.status_code, response.text)
        except openai.APIError as error:
            reply = self.explain(error)
        reply.seconds = round(time.monotonic() - began, 3)
        return reply

    def read(self, status: int, text: str) -> Reply:
        if len(self._key) >= SHORTEST_SECRET or (self._key and status >= 300):
            escaped = json.dumps(self._key)[1:-1]
            for form in (self._key, escaped, escaped.replace("/", "\\/")):
                short = len(self._key) < SHORTEST_SECRET
                text = re.sub(
                    rf"\b{re.escape(form)}\b" if short else re.escape(form), "[key]", text
                )
        if status >= 300:
            text = MASKED_KEY.sub("[key]", text[:50_000])
        return interpret(status, text, self.connection.model)

    def explain(self, error: openai.APIError) -> Reply:
        if isinstance(error, openai.APIStatusError):
            reply = self.read(error.status_code, error.response.text)
            reply.retry_after = _retry_after(error.response.headers)
            if reply.then == "retry" and error.response.headers.get("x-should-retry") == "false":
                reply.then = "store"
            return reply
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
            where = self.connection.base_url
            return Reply(message=f"The server at {where} can't be reached.", then="wait")
        if isinstance(error, openai.APITimeoutError):
            message = f"No reply came within {self.connection.timeout:g} seconds."
            # A model that is stuck in a loop will be stuck again, for just as long.
            return Reply("", Cause.NO_REPLY, message, "retry", attempts=2, billed=True)
        message = "The connection broke before the reply was complete."
        return Reply("", Cause.NO_REPLY, message, "retry", billed=True)


def _headers(connection: Connection, key: str) -> dict[str, str | openai.Omit]:
    """The SDK adds headers from the environment. Those are for OpenAI, and no other server."""
    headers: dict[str, str | openai.Omit] = {}
    if connection.base_url != OPENAI_URL:
        custom = re.findall(r"(?m)^\s*([^:\n]+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
        names = ["OpenAI-Organization", "OpenAI-Project", *custom]
        headers = {name: openai.omit for name in names if name.lower() != "authorization"}
    return headers | {"Authorization": f"Bearer {key or 'none'}"}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError, OverflowError):
        return None
