"""Mistakes in a YAML file, each with its place."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tabular.errors import InputError

Keys = tuple[str | int, ...]


@dataclass(frozen=True, order=True)
class Problem:
    """One mistake. Lines and columns count from 1; `path` is like `questions[2].options`."""

    line: int
    column: int
    message: str
    path: str = ""

    def __str__(self) -> str:
        path = f" ({self.path})" if self.path else ""
        return one_line(f"Line {self.line}, column {self.column}{path}: {self.message}")


class YamlError(InputError):
    """A YAML file can't be used. `problems` lists the mistakes in the order of the file."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        others = len(self.problems) - 1
        more = f" ({others} more problem{'s' * (others > 1)})" if others else ""
        return f"{self.problems[0]}{more}"


class RubricError(YamlError):
    """A rubric can't be used."""


class Mistake(InputError):
    """Raised by a validator to blame a part of what it checks: `keys` lead down to that part."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys: Keys = keys


@contextmanager
def at(*keys: str | int) -> Iterator[None]:
    """Places any user's mistake that is raised inside under `keys`."""
    try:
        yield
    except InputError as error:
        raise Mistake(str(error), *keys, *getattr(error, "keys", ())) from None


def one_line(text: str) -> str:
    """`text` with line breaks and other unprintable characters spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(value: object) -> str:
    """Something that the user wrote, short enough for a message."""
    text = str(value)
    return f"“{one_line(text[:60])}{'…' * (len(text) > 60)}”"
