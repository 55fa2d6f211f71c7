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
from tabular.spool import SpooledTable
from tabular.table import RowError, distinct_names, text_column
from tabular.text import Text

BATCH_ROWS = 5_000
NEXT_VALUE = re.compile(r"\S")
TOO_DEEP = f"values are nested more than {limits.NESTING} deep."


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(result := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} appears twice in one object.")
    return result


DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=WrittenFloat)


def read_json(name: str, text: Text, *, lines: bool) -> SpooledTable:
    """Goes by the content, as JSON Lines is often saved as .json and the other way round."""
    values = _values(text, lines=lines)
    start = list(islice(values, 2))
    if not start:
        raise InputError("The file is empty.")
    if len(start) > 1 or (lines and isinstance(start[0][1], dict)):
        return from_records(name, chain(start, values), "line")
    return from_records(name, enumerate(_array(start[0][1]), 1), "row")


def _values(text: Text, *, lines: bool) -> Iterator[tuple[int, Any]]:
    """The JSON values that follow one another in the text, each with its first line."""
    blocks = text.blocks()
    if "\n" not in (block := next(blocks, "")):
        block = block.replace("\r", "\n")
    line, start, end = 1, 0, 0
    while block:
        if not (found := NEXT_VALUE.search(block, end)):
            line += block.count("\n", start)
            block, start, end = next(blocks, ""), 0, 0
            continue
        line += block.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = DECODER.raw_decode(block, start)
        except json.JSONDecodeError as error:
            if error.pos == len(block) and (rest := "".join(blocks)):
                block, end = block + rest, start  # a value of many lines, such as an array
                continue
            at = line + block.count("\n", start, error.pos)
            cause = f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')}"
            # An unfinished line only shows on the next one.
            if lines and found[0] == "{" and at > line:
                raise RowError(line, f"{cause}). Is the line cut off?", "line") from error
            raise RowError(at, f"{cause}, character {error.colno}).", "line") from error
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


def from_records(name: str, records: Iterator[tuple[int, Any]], unit: str) -> SpooledTable:
    """A table of numbered objects, with a column for each key that any of them has."""
    keys: dict[str, None] = {}
    table = SpooledTable(name, [], unit)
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
        limits.check_shape(len(table) + len(batch), len(keys))
        columns = [
            text_column(title, [cell_text(record.get(key)) for _, record in batch], numbers, unit)
            for key, title in zip(keys, distinct_names(keys), strict=True)
        ]
        table.add(pl.DataFrame(columns or {"0": [""] * len(batch)}), pl.Series(numbers))
    if not keys:
        raise InputError("The file is empty.")
    table.positions = {title: at for at, title in enumerate(distinct_names(keys))}
    return table


def _is_too_deep(values: Iterable[object]) -> bool:
    for _ in range(limits.NESTING):
        inner = [
            v.values() if isinstance(v, dict) else v for v in values if isinstance(v, (dict, list))
        ]
        if not inner:
            return False
        values = chain.from_iterable(inner)
    return True
