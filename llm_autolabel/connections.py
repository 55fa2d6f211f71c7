"""Defining connections, and deciding which key may go to which server."""

import ipaddress
import math
import os
import re
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction

from llm_autolabel import catalogue
from llm_autolabel.models import Connection, Run
from llm_autolabel.money import Prices
from tabular.errors import InputError, pick

Origin = Connection.Origin

KEY_VARIABLE = "OPENAI_API_KEY"
OLLAMA_PORT = 11434


def describe(
    origin: str,
    name: str,
    base_url: str | None,
    model: str | None,
    key_variable: str,
    prices: dict[str, float] | None = None,
    **limits: Any,
) -> Connection:
    """An unsaved connection, with the defaults that suit its server and model."""
    if base_url and model is None:
        raise InputError("Name the server's model with --model.")
    base_url = environment_url() if base_url is None else _checked_url(base_url)
    model = catalogue.DEFAULT_MODEL if model is None else model
    for what, text, most in (("name", name, 100), ("model", model, 150)):
        if not (text.strip() and text.isprintable() and len(text) <= most):
            raise InputError(f"A connection's {what} takes 1 to {most} printable characters.")
    if not re.fullmatch(r"([A-Z_][A-Z0-9_]{0,99})?", key_variable):
        raise InputError("Give the name of the key's variable, such as LAB_KEY, never the key.")
    limits = {key: value for key, value in limits.items() if value is not None}
    if not all(math.isfinite(n) for n in limits.values() if isinstance(n, float)):
        raise InputError("A limit must be a number.")
    at_openai = f".{urlsplit(base_url).hostname}".endswith(".api.openai.com")
    ollama = urlsplit(base_url).port == OLLAMA_PORT
    defaults = {
        "concurrency": 32 if at_openai else 4,
        "timeout": 600 if is_loopback(base_url) else 180,
        "cap_parameter": "max_tokens" if ollama else "max_completion_tokens",
        "prompt_cache": at_openai and catalogue.takes_cache_breakpoints(model),
        "batch_limit": 50_000 if at_openai else 0,
    }
    connection = Connection(
        origin=origin,
        name=name,
        base_url=base_url,
        model=model,
        key_variable=key_variable,
        prices=_prices(model, prices or {}),
        **(defaults | limits),
    )
    if connection.max_budget is not None and connection.prices is None:
        raise InputError("A budget needs prices. Give --input-price and --output-price.")
    return connection


@transaction.atomic
def define(connection: Connection) -> None:
    """Add it, or replace the one of that name. Runs follow a change of prices, limits or key."""
    if old := Connection.objects.filter(origin=Origin.OPERATOR, name=connection.name).first():
        if (old.base_url, old.model) == (connection.base_url, connection.model):
            connection.pk = old.pk
        else:
            remove(old.name)
    connection.save()


def remove(name: str) -> None:
    connection = find(name)
    Connection.objects.filter(pk=connection.pk).update(origin=Origin.REMOVED)
    running = connection.runs.filter(state=Run.State.RUNNING)
    running.update(state=Run.State.PAUSED, message=f"The connection “{name}” was removed.")


def defined() -> list[Connection]:
    return list(Connection.objects.filter(origin=Origin.OPERATOR).order_by("name"))


def find(name: str) -> Connection:
    return pick(name, {each.name: each for each in defined()}, "There is no connection")


def offered() -> list[Connection]:
    """What researchers choose among."""
    if (found := defined()) or not os.environ.get(KEY_VARIABLE, "").strip():
        return found
    return [describe(Origin.ENVIRONMENT, "OpenAI", None, None, KEY_VARIABLE)]


def offered_for(base_url: str, model: str) -> Connection:
    """The one that reaches this model now, with its present key, prices and limits."""
    for connection in offered():
        if (connection.base_url, connection.model) == (base_url, model):
            return connection
    raise InputError(
        f"No connection reaches “{model}” at {base_url}. "
        "An operator adds one with `rubricate connection add`."
    )


def environment_url() -> str:
    """The server that OPENAI_API_KEY is for, by the SDK's convention."""
    return _checked_url(os.environ.get("OPENAI_BASE_URL") or catalogue.OPENAI_URL)


def key_for(connection: Connection, *, by_command: bool = False) -> str:
    """Its key in this process, or "" if it needs none. Raises if this process may not use it."""
    if connection.origin == Origin.REMOVED:
        raise InputError(f"The connection “{connection.name}” was removed. Start a new run.")
    # This process's OPENAI_API_KEY need not be the one that was meant for that address.
    if connection.origin == Origin.COMMAND and not by_command:
        raise InputError("This run belongs to `rubricate autolabel`. Run that command again.")
    if connection.origin == Origin.ENVIRONMENT and connection.base_url != environment_url():
        raise InputError("OPENAI_BASE_URL has changed since this run began. Start a new run.")
    variable = connection.key_variable
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        raise InputError(f"There is no key: the variable {variable} is not set for Rubricate.")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{variable} holds spaces or other characters that no key has.")
    return key


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _checked_url(url: str) -> str:
    """The messages leave the address out, as it may hold a secret."""
    try:
        parts = urlsplit(url := url.strip().rstrip("/").removesuffix("/chat/completions"))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]{1,500}", url):
        raise InputError("A server's address looks like http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError("A server's address takes no password or query. A key goes in a variable.")
    return url


def _prices(model: str, given: dict[str, float]) -> list[float] | None:
    if not all(0 <= price < 1e6 for price in given.values()):
        raise InputError("A price is a number of dollars for a million tokens, from 0 up.")
    if known := catalogue.PRICES.get(model):
        return list(known._replace(**given))
    if not given:
        return None
    if not {"plain", "output"} <= given.keys():
        raise InputError("Give both --input-price and --output-price.")
    written = given["plain"] * (1.25 if catalogue.takes_cache_breakpoints(model) else 1)
    return list(Prices(**{"cached": given["plain"], "written": written} | given))
