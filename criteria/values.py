"""Numbers and categories: how they are read, compared and added."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

Number = int | float
Value = int | float | str
Level = Literal["nominal", "ordinal", "interval", "ratio"]

NUMBER = re.compile(r"[-+−]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?")


def total(numbers: Iterable[Number]) -> Number:
    """The sum as written on paper: 0.1 and 0.2 make 0.3, and 0.5 twice makes the int 1."""
    return _plain(sum((Decimal(str(number)) for number in numbers), Decimal(0)))


def read_number(text: str) -> Number | None:
    text = text.strip()
    return _plain(Decimal(text.replace("−", "-"))) if NUMBER.fullmatch(text) else None


def as_text(value: object) -> object:
    """The spelling of a number or truth value; anything else unchanged."""
    return json.dumps(value) if isinstance(value, int | float) else value


def spelling(value: Value) -> str:
    """What is left of a word or number when case, spacing and `.0` don't count."""
    text = str(value)
    number = read_number(text)
    return " ".join(text.casefold().replace("_", " ").split()) if number is None else str(number)


def _plain(number: Decimal) -> Number:
    return int(number) if number == number.to_integral_value() else float(number)
