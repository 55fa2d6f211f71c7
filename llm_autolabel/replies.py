"""What a server's reply means: an answer, a failure of the item, a reason to wait or to stop."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from llm_autolabel.models import Cause
from llm_autolabel.money import Usage
from llm_autolabel.reading import storable

MAX_KEPT = 20_000
BILLING = {"insufficient_quota", "billing_not_active", "credit_balance_exhausted"}
FILTERS = {"content_filter", "content_policy_violation", "invalid_prompt"}
BAD_SETTING = {"unsupported_parameter", "unsupported_value", "unknown_parameter"}


@dataclass
class Reply:
    text: str = ""  # the answer; for a failure, the whole reply
    cause: str = ""
    message: str = ""
    # "retry" fails the item in the end, and "wait" pauses the run in the end.
    then: Literal["store", "retry", "wait", "pause"] = "store"
    retry_after: float | None = None
    attempts: int = 6
    billed: bool = False  # it may have been
    usage: Usage | None = None
    model: str = ""
    seconds: float = 0


def interpret(status: int, text: str, model: str) -> Reply:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    body = body if isinstance(body, dict) else {}
    reply = _completion(body) if 200 <= status < 300 else _error(status, body, model)
    if reply.cause or reply.then != "store":
        reply.text = storable(text, MAX_KEPT)
    return reply


def _completion(body: dict[str, Any]) -> Reply:
    reply = Reply(billed=True, usage=Usage.read(body.get("usage")))
    reply.model = storable(str(body.get("model") or ""), 200)
    try:
        choice = body["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        content, refusal = message.get("content"), message.get("refusal")
    except (AttributeError, LookupError, TypeError):
        reply.cause, reply.then = Cause.NO_REPLY, "retry"
        reply.message = f"The server's reply is not a chat completion. {_said(body)}".strip()
        return reply
    if refusal:
        reply.cause, reply.message = Cause.REFUSED, _line(refusal)
    elif finish == "content_filter":
        reply.cause, reply.message = Cause.FILTERED, "The server's content filter withheld it."
    elif finish == "length":
        reply.cause = Cause.CUT_OFF
        reply.message = "Raise the output limit (--max-output), or the server's context size."
    elif not isinstance(content, str) or not content.strip():
        reply.cause, reply.message = Cause.INVALID, "The answer is empty."
    else:
        reply.text = storable(content)
    return reply


def _error(status: int, body: dict[str, Any], model: str) -> Reply:
    error = body["error"] if isinstance(body.get("error"), dict) else body
    codes, said = {str(error.get("type")), str(error.get("code"))}, _said(body)
    about_setting = codes & BAD_SETTING or not str(error.get("param") or "messages").startswith(
        ("messages", "prompt", "input")
    )

    def pause(message: str) -> Reply:
        return Reply(message=message.strip(), then="pause")

    if status == 401:  # its text quotes a part of the key
        return pause("The server refused the key, or needs one (401).")
    if status == 402 or codes & BILLING or any(c.endswith("spend_limit_exceeded") for c in codes):
        return pause(f"The account's balance is empty, or its spending limit is reached. {said}")
    if "model_not_found" in codes or status == 404:
        return pause(f"The server knows no model “{model}”, or its address is wrong. {said}")
    if status == 403:
        return pause(f"The key may not use “{model}” (403). {said}")
    if status < 400 or status == 405:
        return pause(f"The server takes no requests at this address ({status}). Check the address.")
    if status == 429:
        message = f"The server keeps throttling the calls. {said}".strip()
        return Reply(message=message, then="wait", attempts=12)
    if status in (408, 409) or status >= 500:
        message = f"The server answered {status}. {said}".strip()
        # A gateway that gave up waiting may have left the model at work.
        return Reply("", Cause.NO_REPLY, message, "retry", billed=status in (504, 524))
    if codes & FILTERS:
        return Reply("", Cause.FILTERED, said)
    if about_setting and "context_length_exceeded" not in codes:
        return pause(f"The server refuses one of the run's settings. {said}")
    return Reply("", Cause.REJECTED, f"The server answered {status}. {said}".strip())


def _said(body: dict[str, Any]) -> str:
    error = body.get("error") or body.get("detail") or body.get("message")
    said = error.get("message") if isinstance(error, dict) else error
    return f"It said: {_line(said)}" if said else ""


def _line(text: object) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", storable(str(text), 400)).strip()
