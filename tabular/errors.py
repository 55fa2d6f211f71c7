"""The error for a user's mistake, and the wording that such errors share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something the user gave or asked for can't be used. The message is written for them."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known word or, where none is near, with the known ones."""
    by_folded = {name.casefold(): name for name in known}
    if near := difflib.get_close_matches(word[:200].casefold(), by_folded, n=1):
        return f"Did you mean “{by_folded[near[0]]}”?"
    names = list(by_folded.values())
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else '.'}"
