"""Screening filters, written in words and looked up in Prolific's own list."""

import re
from typing import Any

from tabular.errors import InputError, did_you_mean

RANGE = re.compile(r"(\d+)?\s*(?:-|–|to)\s*(\d+)?")


def filters_from(text: str, offered: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A line is `Age: 18-40`, or `Fluent languages: English; Spanish`."""
    by_name = {each[key]: each for each in offered for key in ("filter_id", "title")}
    chosen: dict[str, dict[str, Any]] = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, wanted = (part.strip() for part in line.partition(":"))
        if not colon or not wanted:
            raise InputError(f"“{line}” needs a filter's name, a colon and the values to admit.")
        found = _find(name, by_name, "Prolific has no filter")
        if found["filter_id"] in chosen:
            raise InputError(f"“{name}” has two lines. Put its values on one, between semicolons.")
        selection = _range(name, wanted) if found["type"] == "range" else _values(found, wanted)
        chosen[found["filter_id"]] = {"filter_id": found["filter_id"], **selection}
    return list(chosen.values())


def _range(name: str, wanted: str) -> dict[str, Any]:
    if not (match := RANGE.fullmatch(wanted)) or not any(match.groups()):
        raise InputError(f"“{name}” takes a range, such as 18-40 or 95-.")
    ends = zip(("lower", "upper"), match.groups(), strict=True)
    return {"selected_range": {end: int(number) for end, number in ends if number}}


def _values(found: dict[str, Any], wanted: str) -> dict[str, Any]:
    ids = {label: id for id, label in (found.get("choices") or {}).items()}
    labels = filter(None, map(str.strip, wanted.split(";")))
    missing = f"“{found['title']}” has no value"
    return {"selected_values": [_find(label, ids, missing) for label in labels]}


def _find(name: str, known: dict[str, Any], missing: str) -> Any:
    for key, value in known.items():
        if key.casefold() == name.casefold():
            return value
    raise InputError(f"{missing} “{name}”. {did_you_mean(name, known)}")
