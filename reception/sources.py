"""Dumps and tables, as batches of rows whose columns are named after their roles.

One more column, `escaped`, says whether the text is as Reddit escapes it.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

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
    frame = _by_role(table.frame, _find(table, source.columns, roles), roles)
    is_dump = "json" in _extension(source.path) and _is_reddits(table.columns)
    yield replace(table, frame=frame.with_columns(escaped=is_dump))


def _by_role(
    frame: pl.DataFrame, found: Mapping[str, str], roles: Mapping[str, bool]
) -> pl.DataFrame:
    columns = ((pl.col(found[r]) if r in found else pl.lit("")).alias(r) for r in roles)
    return frame.select(columns).fill_null("")


def _dump_keys(path: Path) -> list[str] | None:
    """The first record's keys, if it is one of Reddit's."""
    with closing(read_lines(path, lambda done, total: None)) as runs:
        first = next((line for _, run in runs for line in BytesIO(run) if line.strip()), b"")
    try:
        record = json.loads(first.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return list(record) if isinstance(record, dict) and _is_reddits(record) else None


def _is_reddits(keys: Iterable[str]) -> bool:
    return any(marks.issubset(keys) for marks in DUMP_KEYS)


def _dump(
    source: Source, keys: list[str], roles: Mapping[str, bool], progress: Progress
) -> Iterator[Table]:
    name = source.path.name
    header = Table(name, pl.DataFrame(schema=dict.fromkeys(keys, pl.String)), pl.Series())
    # Fields differ by year, so one that the first record lacks may come later.
    found = {role: USUAL_NAMES[role][0] for role in roles if role not in source.columns}
    found |= _find(header, source.columns, roles)
    for batch in read_records(source.path, dict.fromkeys(found.values(), pl.String()), progress):
        frame = _by_role(batch.frame, found, roles).with_columns(escaped=True)
        yield replace(batch, frame=_spell_parents(frame) if "parent" in roles else frame)


def _spell_parents(frame: pl.DataFrame) -> pl.DataFrame:
    """Pushshift's API gave some parents as the number that their id spells in base 36."""
    parent = pl.col("parent")
    is_number = parent.str.contains(r"^[0-9]{1,19}$") & pl.col("post").str.starts_with("t3_")
    numbers = frame.select(parent.filter(is_number)).to_series()
    spelled = {number: np.base_repr(int(number), 36).lower() for number in numbers}
    return frame.with_columns(parent.replace(spelled)) if spelled else frame


def _table(source: Source, progress: Progress) -> Table:
    path = source.path
    how = {"encoding": source.encoding, "sheet": source.sheet, "name": path.name}
    if path.suffix.lower() not in ENDINGS:
        return read_table(path, **how, extension=_extension(path))
    with TemporaryDirectory() as folder:
        with (plain := Path(folder, "table")).open("wb") as file:
            for _, run in read_lines(path, progress):
                file.write(run)
                if file.tell() > limits.FILE_BYTES:
                    raise InputError(f"{path.name} is no Reddit dump, and too large for a table.")
        return read_table(plain, **how, extension=_extension(path))


def _extension(path: Path) -> str:
    """Of what the file holds, once unpacked. Dumps have none."""
    plain = Path(path.stem) if path.suffix.lower() in ENDINGS else path
    return plain.suffix.lower() or ".jsonl"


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
