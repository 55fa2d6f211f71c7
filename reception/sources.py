"""Dumps and tables, as batches of rows whose columns are named after their roles."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np
import polars as pl

from reception.compression import ENDINGS
from reception.jsonlines import Progress, read_lines, read_records
from tabular import limits
from tabular.errors import InputError
from tabular.read import read_table
from tabular.table import Table

# Where a table has both `comment_id` and `id`, the second tends to number the rows.
USUAL_NAMES = {
    "id": ("comment_id", "id"),
    "parent": ("parent_id", "parent_comment_id", "parent", "reply_to", "in_reply_to"),
    "text": ("body", "text", "content", "comment", "comment_body", "comment_text"),
    "score": ("score", "comment_score", "upvotes", "ups"),
    "time": ("created_utc", "comment_created_utc", "time", "timestamp", "created_at"),
    "post": ("link_id", "post_id", "submission_id"),
    "community": ("subreddit", "subreddit_name", "community", "forum"),
    "author": ("author", "speaker", "user", "username", "user_id"),
    "post-id": ("post_id", "id", "link_id", "submission_id"),
    "title": ("title", "post_title"),
}
DUMP_KEYS = ({"body", "link_id", "created_utc"}, {"title", "subreddit", "created_utc"})
BATCH_ROWS = 100_000

Cell = str | int | float | None


@dataclass(frozen=True)
class Source:
    path: Path
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column for a role in `USUAL_NAMES`. An empty name leaves the role unused."""
    encoding: str | None = None
    sheet: str | None = None


def read_batches(source: Source, roles: Mapping[str, bool], progress: Progress) -> Iterator[Table]:
    """`roles` says of each whether it is required."""
    if not source.encoding and (keys := _dump_keys(source.path)):
        yield from _dump(source, keys, roles, progress)
        return
    table = _table(source, progress)
    found = _find(table, source.columns, roles)
    frame = table.frame.with_columns(
        (pl.col(found[role]) if role in found else pl.lit("")).alias(role) for role in roles
    )
    yield Table(table.name, frame.select(*roles), table.places, table.unit)


def batched(name: str, unit: str, frames: Iterable[pl.DataFrame]) -> Iterator[Table]:
    """Joins the small frames of `cells`, as each step of Polars has a fixed cost."""
    remaining = iter(frames)
    for batch in remaining:
        while batch.height < BATCH_ROWS and (more := next(remaining, None)) is not None:
            batch = batch.vstack(more)
        yield Table(name, batch.drop("place").fill_null(""), batch["place"], unit)


def cells(places: Sequence[int], columns: Mapping[str, Sequence[Cell]]) -> pl.DataFrame:
    texts = [pl.Series(role, column, pl.String, strict=False) for role, column in columns.items()]
    return pl.DataFrame([pl.Series("place", places, pl.Int64), *texts])


def unescaped(texts: pl.Expr) -> pl.Expr:
    """Reddit escapes only these three."""
    return texts.str.replace_many({"&lt;": "<", "&gt;": ">", "&amp;": "&"})


def _dump_keys(path: Path) -> list[str] | None:
    """The first record's keys, if it is one of Reddit's."""
    with closing(read_lines(path, lambda done, total: None)) as runs:
        first = next((line for _, lines in runs for line in lines if line.strip()), b"")
    try:
        record = json.loads(first.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    is_dump = isinstance(record, dict) and any(keys <= record.keys() for keys in DUMP_KEYS)
    return list(record) if is_dump else None


def _dump(
    source: Source, keys: list[str], roles: Mapping[str, bool], progress: Progress
) -> Iterator[Table]:
    name = source.path.name
    header = Table(name, pl.DataFrame(schema=dict.fromkeys(keys, pl.String)), pl.Series())
    # Fields differ by year, so one that the first record lacks may come later.
    found = {role: USUAL_NAMES[role][0] for role in roles if role not in source.columns}
    found |= _find(header, source.columns, roles)
    slots = {key: f"field{n}" for n, key in enumerate(set(found.values()))}
    kind = msgspec.defstruct(
        "Record",
        [(slot, Cell, None) for slot in slots.values()],  # type: ignore[misc]
        rename={slot: key for key, slot in slots.items()},
        gc=False,
    )

    def frame(numbers: Sequence[int], records: list[Any]) -> pl.DataFrame:
        columns: dict[str, Sequence[Cell]] = dict.fromkeys(roles, [None] * len(records))
        columns |= {role: list(map(attrgetter(slots[key]), records)) for role, key in found.items()}
        if int in set(map(type, columns.get("parent", ()))):
            columns["parent"] = list(map(_parent, columns["id"], columns["parent"]))
        return cells(numbers, columns)

    frames = (frame(*run) for run in read_records(source.path, kind, progress))
    for batch in batched(name, "line", frames):
        texts = unescaped(pl.col("text" if "text" in roles else "title"))
        yield Table(name, batch.frame.with_columns(texts), batch.places, "line")


def _parent(id: Cell, parent: Cell) -> Cell:
    """Pushshift's API gave some parents as the number that the id spells in base 36."""
    if isinstance(parent, int) and isinstance(id, str):
        return np.base_repr(parent, 36).lower()
    return parent


def _table(source: Source, progress: Progress) -> Table:
    path = source.path
    if path.suffix.lower() not in ENDINGS:
        name = path.name if path.suffix else f"{path.name}.jsonl"
        return read_table(path, encoding=source.encoding, sheet=source.sheet, name=name)
    with TemporaryDirectory() as folder:
        with (plain := Path(folder, path.stem)).open("wb") as file:
            for _, lines in read_lines(path, progress):
                file.writelines(line + b"\n" for line in lines)
                if file.tell() > limits.FILE_BYTES:
                    raise InputError(f"{path.name} is no Reddit dump, and too large for a table.")
            file.truncate(file.tell() - 1)  # the last line had no end
        return _table(Source(plain, encoding=source.encoding, sheet=source.sheet), progress)


def _find(table: Table, named: Mapping[str, str], roles: Mapping[str, bool]) -> dict[str, str]:
    found = {}
    for role, required in roles.items():
        if named.get(role):
            found[role] = table.column(named[role])
        elif role not in named and (usual := [*filter(None, map(table.find, USUAL_NAMES[role]))]):
            found[role] = usual[0]
        elif required:
            raise InputError(
                f"{table.name} has no column such as “{USUAL_NAMES[role][0]}”. Name its {role}"
                f" column (--{role}-column). Its columns are: {', '.join(table.columns[:20])}."
            )
    return found
