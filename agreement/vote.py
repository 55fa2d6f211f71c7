"""The majority vote."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


def majority(votes: Mapping[Value, int]) -> Value | None:
    """The single most frequent value. None when the lead is shared, or nobody voted."""
    most = max(votes.values(), default=0)
    leaders = [value for value, count in votes.items() if count == most]
    return leaders[0] if most > 0 and len(leaders) == 1 else None


def decide(
    items: Iterable[Item], votes: Mapping[Item, Mapping[Value, int]]
) -> Iterator[tuple[Item, Value | None, str]]:
    """Each item with its majority label and a status: majority, tied or unlabelled."""
    for item in items:
        if item not in votes:
            yield item, None, "unlabelled"
        else:
            label = majority(votes[item])
            yield item, label, "tied" if label is None else "majority"
