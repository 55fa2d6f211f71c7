"""A log that says what failed and where, and quotes no text, id or key.

An exception's message, a request's path and a library's arguments can hold anything, so they are
left out rather than searched. Each is replaced by what the program itself knows of it.
"""

import copy
import logging
import os
import re
import traceback
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from jobs.outages import chain, disk_is_full, is_outage
from recruitment.privacy import without_ids

# They speak of jobs' numbers and the broker, whose password Celery hides.
KNOW_NO_SECRETS = ("jobs.", "celery.worker.consumer.consumer")
FRAME = re.compile(r'  File ".*", line \d+')


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        shown = copy.copy(record)  # other handlers get the same record
        shown.msg, shown.args, shown.exc_text = without_ids(_message(record)), None, None
        return super().format(shown)

    def formatException(self, ei: Any) -> str:
        links = list(chain(ei[1]))
        if is_outage(ei[1]):  # each request meets it, and its traceback says nothing more
            cause = "The disk is full" if disk_is_full(ei[1]) else "The database is away"
            return f"{cause}. {_described(links[-1])}"
        return "\nwhich led to\n".join(
            "Traceback (most recent call last):\n"
            + "".join(traceback.format_tb(link.__traceback__))
            + _described(link)
            for link in reversed(links)
        )


def _message(record: logging.LogRecord) -> str:
    if isinstance(request := getattr(record, "request", None), HttpRequest):
        route = f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
        return f"{request.method} {route} answered {getattr(record, 'status_code', 'an error')}"
    if record.name.startswith(KNOW_NO_SECRETS):
        return record.getMessage()
    if record.name == "py.warnings":
        return ": ".join(record.getMessage().split(": ")[:2])  # its place and its class
    if not isinstance(record.msg, str):
        return type(record.msg).__name__
    # Some libraries paste a traceback into the message.
    first, *rest = _filled_in(record).strip().splitlines() or [""]
    return "\n".join([first, *filter(FRAME.match, rest)])


def _filled_in(record: logging.LogRecord) -> str:
    text = str(record.msg)
    try:
        if isinstance(record.args, Mapping):
            return text % {name: _harmless(value) for name, value in record.args.items()}
        return text % tuple(map(_harmless, record.args)) if record.args else text
    except (TypeError, ValueError, KeyError):  # logging would print the arguments
        return text


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return _described(value)
    return value if isinstance(value, int | float) else "…"


def _described(error: BaseException) -> str:
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    facts = [
        getattr(error, "sqlite_errorname", None),
        getattr(getattr(error, "diag", None), "constraint_name", None),
    ]
    if isinstance(error, OSError) and isinstance(error.errno, int):
        facts.append(os.strerror(error.errno))
    elif isinstance(error, ImportError | NameError | AttributeError):
        facts.append(error.name)
    elif name == "psycopg.OperationalError":  # about the connection: errors of queries are subtypes
        password = settings.DATABASES["default"].get("PASSWORD") or "\n"
        facts.append(str(error).partition("\n")[0].replace(str(password), "…"))
    return ": ".join(filter(None, [name, *facts]))
