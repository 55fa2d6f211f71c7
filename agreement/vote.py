"""The majority vote."""

from collections.abc import Mapping
from typing import TypeVar

Value = TypeVar("Value")


def majority(votes: Mapping[Value, int]) -> Value | None:
    """The single most frequent value. None when the lead is shared, or nobody voted."""
    most = max(votes.values(), default=0)
    leaders = [value for value, count in votes.items() if count == most]
    return leaders[0] if most > 0 and len(leaders) == 1 else None
