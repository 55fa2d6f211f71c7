"""Rendering a page once, and filling in what differs from one request to the next."""

import re
import secrets
from collections.abc import Mapping

_MARK = secrets.token_hex(16)  # no rubric's text can hold it
_SLOT = re.compile(f"{_MARK}(.*?){_MARK}")


def slot(name: str) -> str:
    """What a template is given in place of a value. It may only print it."""
    return f"{_MARK}{name}{_MARK}"


class Stencil:
    def __init__(self, rendered: str) -> None:
        self.parts = _SLOT.split(rendered)

    def fill(self, html: Mapping[str, str]) -> str:
        """The values go in as they are, so the caller escapes them."""
        parts = self.parts.copy()
        parts[1::2] = [html[name] for name in parts[1::2]]
        return "".join(parts)
