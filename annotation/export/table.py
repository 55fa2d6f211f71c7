import json
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from tabular.batches import Batches, Cells


class Export(NamedTuple):
    """`name` suits a file. `notes` are what to tell the user, such as that a vote is not sealed."""

    name: str
    columns: dict[str, type]
    rows: Batches
    notes: Sequence[str] = ()


def headed(columns: Iterable[tuple[str, type]]) -> dict[str, type]:
    """Where a name is taken, in any letter case, the later column gets `_2`, as on import."""
    wanted = list(columns)
    reserved = {name.casefold() for name, _ in wanted}
    header: dict[str, type] = {}
    used: set[str] = set()
    for name, kind in wanted:
        if name.casefold() in used:
            others = (f"{name}_{n}" for n in count(2))
            name = next(other for other in others if other.casefold() not in reserved | used)
        used.add(name.casefold())
        header[name] = kind
    return header


def members(objects: Cells, names: Sequence[str]) -> list[Cells]:
    """A column for each name, from a column of JSON objects as text."""
    parsed = json.loads(f"[{','.join(objects)}]")
    return [[each.get(name) for each in parsed] for name in names]
