"""Tokens and what they cost, in US dollars."""

from typing import Any, NamedTuple

BATCH_DISCOUNT = 0.5
FRAMING_TOKENS = 200  # what a server's chat template may add to a request


class Usage(NamedTuple):
    """Each input token is billed at one rate: plain, cached or written to the cache."""

    plain: int = 0
    cached: int = 0
    written: int = 0
    output: int = 0

    @classmethod
    def read(cls, usage: Any) -> "Usage | None":
        """From a reply's `usage`. None if it is absent or makes no sense."""
        try:
            details = usage.get("prompt_tokens_details") or {}
            cached, written = (details.get(k) or 0 for k in ("cached_tokens", "cache_write_tokens"))
            plain = usage["prompt_tokens"] - cached - written
            found = cls(plain, cached, written, usage["completion_tokens"])
        except (AttributeError, KeyError, TypeError):
            return None
        return found if all(type(n) is int and 0 <= n < 10**9 for n in found) else None


class Prices(NamedTuple):
    """For a million tokens of each kind in Usage."""

    plain: float = 0
    cached: float = 0
    written: float = 0
    output: float = 0

    @classmethod
    def of(cls, listed: list[float] | None, batch: bool) -> "Prices":
        return cls(*(price * (BATCH_DISCOUNT if batch else 1) for price in listed or ()))

    def cost(self, usage: Usage) -> float:
        return sum(price * tokens for price, tokens in zip(self, usage, strict=True)) / 1e6

    def ceiling(self, request_bytes: int, max_output: int) -> float:
        """The most that a call can cost. No token is shorter than a byte."""
        dearest = max(self.plain, self.cached, self.written)
        return ((request_bytes + FRAMING_TOKENS) * dearest + max_output * self.output) / 1e6


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "under $0.0001"
    cents = f"{amount:,.2f}"
    return f"${cents}" if amount >= 1 or float(cents) == round(amount, 4) else f"${amount:.4f}"
