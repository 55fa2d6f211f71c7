"""Reading JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from tabular import limits
from tabular.cells import WrittenFloat, cell_text
from tabular.errors import InputError
from tabular.table import RowError, Table, distinct_names, text_column

BATCH_ROWS = 5_000
NEXT_VALUE = re.compile(r"\S")
TOO_DEEP = f"values are nested more than {limits.NESTING} deep."


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(result := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} appears twice in one object.")
    return result


DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=WrittenFloat)


def read_json(name: str, text: str, *, lines: bool) -> Table:
    """Goes by the content, as JSON Lines is often saved as .json and the other way round."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    values = _values(text, lines=lines)
    start = list(islice(values, 2))
    if not start:
        raise InputError("The file is empty.")
    if len(start) > 1 or (lines and isinstance(start[0][1], dict)):
        return from_records(name, chain(start, values), "line")
    return from_records(name, enumerate(_array(start[0][1]), 1), "row")


def _values(text: str, *, lines: bool) -> Iterator[tuple[int, Any]]:
    """The JSON values that follow one another in the text, each with its first line."""
    line, start, end = 1, 0, 0
    while found := NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')}"
            # An unfinished line only shows on the next one.
            if lines and found[0] == "{" and error.lineno > line:
                raise RowError(line, f"{cause}). Is the line cut off?", "line") from error
            raise RowError(error.lineno, f"{cause}, character {error.colno}).", "line") from error
        except RecursionError as error:
            raise RowError(line, TOO_DEEP, "line") from error
        except InputError as error:
            raise RowError(line, str(error), "line") from error
        except ValueError as error:
            raise RowError(line, "a number has too many digits.", "line") from error
        yield line, value


def _array(document: object) -> list[Any]:
    if isinstance(document, list):
        return document
    members = document.items() if isinstance(document, dict) else ()
    arrays = {k: v for k, v in members if isinstance(v, list) and v and isinstance(v[0], dict)}
    if len(arrays) > 1:
        raise InputError(f"The file holds several lists. Keep one of them: {', '.join(arrays)}.")
    if not arrays:
        raise InputError('The file holds no list of objects, such as [{"text": "…"}].')
    return next(iter(arrays.values()))


def from_records(name: str, records: Iterator[tuple[int, Any]], unit: str) -> Table:
    """A table of numbered objects, with a column for each key that any of them has."""
    keys: dict[str, None] = {}
    frames = []
    places = pl.Series("place", [], pl.Int64)
    while batch := list(islice(records, BATCH_ROWS)):
        for number, record in batch:
            if not isinstance(record, dict):
                raise RowError(number, 'it is not an object, such as {"text": "…"}.', unit)
            if _is_too_deep(record.values()):
                raise RowError(number, TOO_DEEP, unit)
            if not record.keys() <= keys.keys():
                keys |= dict.fromkeys(record)
                limits.check_shape(0, len(keys))
        numbers = [number for number, _ in batch]
        places.append(pl.Series(numbers, dtype=pl.Int64))
        limits.check_shape(len(places), len(keys))
        columns = [  # named by position until all keys are known
            text_column(title, [cell_text(r.get(key)) for _, r in batch], numbers, unit).alias(
                str(i)
            )
            for i, (key, title) in enumerate(zip(keys, distinct_names(keys), strict=True))
        ]
        frames.append(pl.DataFrame(columns or {"0": [""] * len(batch)}))
    if not keys:
        raise InputError("The file is empty.")
    frame = pl.concat(frames, how="diagonal", rechunk=True).fill_null("")
    frame.columns = distinct_names(keys)
    return Table(name, frame, places.rechunk(), unit)


def _is_too_deep(values: Iterable[object]) -> bool:
    for _ in range(limits.NESTING):
        inner = [
            v.values() if isinstance(v, dict) else v for v in values if isinstance(v, (dict, list))
        ]
        if not inner:
            return False
        values = chain.from_iterable(inner)
    return True
