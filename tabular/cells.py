"""The text of a value from a format that has types."""

import json
import math
from datetime import date, datetime, time
from decimal import Decimal

POINT_ZERO = r"^(-?[0-9]+)\.0+$"  # pandas saves a column of whole numbers so, where it has gaps


class WrittenFloat(float):
    """A number from JSON that remembers its spelling, so that the id 1.10 is not 1.1."""

    def __init__(self, text: str) -> None:
        self.text = text


def cell_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case WrittenFloat():
            return value.text
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            # By way of the shortest spelling, as int(1.47872e18) would make up its last digits.
            return str(int(Decimal(repr(value))))
        case list() | dict():
            return json_text(value)
        case bytes():
            return value.decode(errors="backslashreplace")
        case datetime() | date() | time():
            return value.isoformat()
        case _:
            return str(value)


json_text = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
