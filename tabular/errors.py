"""The error for a user's mistake, and the wording that such errors share."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")
CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class InputError(ValueError):
    """Something the user gave or asked for can't be used. The message is written for them."""

    def __str__(self) -> str:
        """It may quote a file, whose characters must not break the line or steer a terminal."""
        return spelled_out(super().__str__())


def spelled_out(text: str) -> str:
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known word or, where none is near, with the known ones."""
    by_folded = {name.casefold(): name for name in known}
    if near := difflib.get_close_matches(word[:200].casefold(), by_folded, n=1):
        return f"Did you mean “{by_folded[near[0]]}”?"
    names = list(by_folded.values())
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else '.'}"


def pick(name: str, known: Mapping[str, T], lacks: str) -> T:
    """The one of that name. `lacks` begins the refusal, as in "There is no scorer"."""
    if name not in known:
        raise InputError(f"{lacks} “{name}”. {did_you_mean(name, known)}")
    return known[name]
