"""Reading JSON Lines of any size, packed or not, some thousand lines at a time."""

import json
import re
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reception.compression import DAMAGE, unpacked
from tabular import limits
from tabular.errors import InputError
from tabular.table import Table

Progress = Callable[[int, int], None]
Schema = Mapping[str, pl.DataType]

BATCH_ROWS = 100_000
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_lines(path: Path, progress: Progress) -> Generator[tuple[range, bytes]]:
    """Runs of whole lines, with their numbers. Progress counts the file's bytes."""
    number, rest, total, size = 1, b"", 0, path.stat().st_size
    try:
        with path.open("rb") as file, ThreadPoolExecutor(1) as pool:
            pieces = unpacked(file)
            coming = pool.submit(next, pieces, None)
            while piece := coming.result():
                limits.check_packing(path.name, size, total := total + len(piece))
                progress(file.tell(), size)
                coming = pool.submit(next, pieces, None)
                if end := piece.rfind(b"\n") + 1:
                    count = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
                    yield range(number, number + count), rest + memoryview(piece)[:end]
                    number, rest = number + count, b""
                if len(rest := rest + piece[end:]) > limits.LINE_BYTES:
                    most = limits.in_units(limits.LINE_BYTES)
                    raise InputError(f"{path.name}, line {number}: it is longer than {most}.")
    except EOFError as error:
        cause = "the file is cut off here. Download or copy it again."
        raise InputError(f"{path.name}, line {number}: {cause}") from error
    except DAMAGE as error:
        raise InputError(f"{path.name}, from line {number}: it can't be read ({error}).") from error
    yield range(number, number + 1), rest


def read_records(path: Path, schema: Schema, progress: Progress) -> Iterator[Table]:
    """The schema's keys of each line, in batches. A missing key is null."""
    runs = _parsed_runs(path, schema, progress)
    for frame, places in runs:
        while len(frame) < BATCH_ROWS and (more := next(runs, None)):
            frame.vstack(more[0], in_place=True)
            places.append(more[1])
        yield Table(path.name, frame, places, "line")


def frame_of(records: list[Any], schema: Schema) -> pl.DataFrame:
    lines = "\n".join(map(json.dumps, records)).encode()
    return pl.read_ndjson(lines, schema=schema) if lines else pl.DataFrame(schema=schema)


def decode(data: bytes, kind: type[Any], name: str, line: int = 1) -> Any:
    """Takes a byte-order mark, NaN and half an emoji, and says where any other fault is."""
    try:
        text = data.decode("utf-8-sig")
        value = json.loads(text, parse_constant=lambda _: None, object_hook=_mended)
        if isinstance(value, kind):
            return value
        cause = f"it is not {'a list' if kind is list else 'an object'} in JSON."
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = f"not valid JSON at character {error.colno}. Is it cut off?"
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        cause = "it is not text in UTF-8."
    except (ValueError, RecursionError):
        cause = "a value is too long, or nested too deep."
    raise InputError(f"{name}, line {line}: {cause}")


def _parsed_runs(
    path: Path, schema: Schema, progress: Progress
) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
    """A few are parsed while the next is read."""
    with ThreadPoolExecutor(2) as pool:
        coming: deque[Future[tuple[pl.DataFrame, pl.Series]]] = deque()
        for run in read_lines(path, progress):
            coming.append(pool.submit(_parsed, path.name, *run, schema))
            if len(coming) > 3:
                yield coming.popleft().result()
        yield from (each.result() for each in coming)


def _parsed(
    name: str, numbers: range, data: bytes, schema: Schema
) -> tuple[pl.DataFrame, pl.Series]:
    with suppress(pl.exceptions.PolarsError):
        if len(frame := pl.read_ndjson(data, schema=schema)) == len(numbers):
            return frame, pl.int_range(numbers.start, numbers.stop, eager=True)
    # Polars does not say which line it refused or skipped.
    lines = {n: line for n, line in enumerate(data.split(b"\n"), numbers.start) if line.strip()}
    try:
        frame = frame_of([decode(line, dict, name, n) for n, line in lines.items()], schema)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name}, from line {numbers.start}: {error}") from error
    return frame, pl.Series(list(lines), dtype=pl.Int64)


def _mended(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: HALF_CHARACTER.sub("\ufffd", value) if isinstance(value, str) else value
        for key, value in record.items()
    }
