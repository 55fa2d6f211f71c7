"""Amounts, which are whole cents or pence everywhere but on the page."""

from decimal import Decimal
from typing import NamedTuple


class Currency(NamedTuple):
    """With Prolific's hourly rates."""

    sign: str
    least: int
    recommended: int


CURRENCIES = {"USD": Currency("$", 800, 1200), "GBP": Currency("£", 600, 900)}


def decimal(cents: float) -> Decimal:
    return Decimal(round(cents)).scaleb(-2)


def cents_of(amount: Decimal) -> int:
    return int(amount.scaleb(2))


def money(cents: float | None, currency: str) -> str:
    return "–" if cents is None else f"{CURRENCIES[currency].sign}{decimal(cents):,}"
