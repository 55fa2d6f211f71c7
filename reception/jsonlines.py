"""Reading JSON Lines of any size, packed or not, a few thousand lines at a time."""

import json
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from reception.compression import DAMAGE, unpacked
from tabular.errors import InputError

T = TypeVar("T")
Progress = Callable[[int, int], None]

LONGEST_LINE = 2**24
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_lines(path: Path, progress: Progress) -> Generator[tuple[int, list[bytes]]]:
    """Runs of lines, each with its first one's number. Progress counts the file's bytes."""
    number, rest, size = 1, b"", path.stat().st_size
    try:
        with path.open("rb") as file, ThreadPoolExecutor(1) as pool:
            pieces = unpacked(file)
            coming = pool.submit(next, pieces, None)
            while piece := coming.result():
                progress(file.tell(), size)
                coming = pool.submit(next, pieces, None)
                lines = piece.split(b"\n")
                lines[0] = rest + lines[0]
                if len(rest := lines.pop()) > LONGEST_LINE:
                    raise InputError(f"{path.name}, line {number}: it is longer than 16 MiB.")
                yield number, lines
                number += len(lines)
    except EOFError as error:
        cause = "the file is cut off here. Download or copy it again."
        raise InputError(f"{path.name}, line {number}: {cause}") from error
    except DAMAGE as error:
        raise InputError(f"{path.name}, from line {number}: it can't be read ({error}).") from error
    yield number, [rest]


def read_records(
    path: Path, kind: type[T], progress: Progress
) -> Iterator[tuple[Sequence[int], list[T]]]:
    """Runs of records, with their lines' numbers."""
    decode = msgspec.json.Decoder(kind).decode
    for first, lines in read_lines(path, progress):
        numbers: Sequence[int] = range(first, first + len(lines))
        try:
            records = list(map(decode, lines))
        except (ValueError, RecursionError):
            numbers = [number for number in numbers if lines[number - first].strip()]
            records = [decode_gently(lines[n - first], kind, path.name, n) for n in numbers]
        yield numbers, records


def decode_gently(data: bytes, kind: type[T], name: str, line: int = 1) -> T:
    """Takes a byte-order mark, NaN and half an emoji, and says where any other fault is."""
    try:
        value = json.loads(
            data.decode("utf-8-sig"), parse_constant=lambda _: None, object_hook=_mended
        )
        return msgspec.convert(value, kind)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = f"not valid JSON at character {error.colno}. Is it cut off?"
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        cause = "it is not text in UTF-8."
    except (ValueError, RecursionError) as error:
        cause = f"it holds something unexpected ({error})."
    raise InputError(f"{name}, line {line}: {cause}")


def _mended(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: HALF_CHARACTER.sub("\ufffd", value) if isinstance(value, str) else value
        for key, value in record.items()
    }
