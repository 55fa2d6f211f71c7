"""Figures in words."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.text import get_text_list

from criteria import Outcome

Figures = Mapping[str, Any]

SIMULATED = "Includes simulated raters: these figures are no findings."
SELECTED = "Selected items: these figures don't generalise."
LEADING = "krippendorff_alpha"
SET_ASIDE = {
    "excluded": "by excluded participants",
    "simulated": "by simulated raters",
    "repeat": "from consistency repeats",
    "surplus": "surplus to the target",
    "superseded": "corrected later",
    "skipped": "skipped",
    "refused": "refused by the model",
    "unreadable": "unreadable",
    "example": "on items shown as examples",
}


def number(value: float, digits: int = 3, percent: bool = False) -> str:
    text = f"{value:z.1%}" if percent else f"{value:z,.{digits}f}"
    return text.replace("-", "−")


def span(low: float, high: float, digits: int = 3, percent: bool = False) -> str:
    return f"{number(low, digits, percent)} to {number(high, digits, percent)}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def with_interval(estimate: Figures) -> str:
    if estimate["value"] is None:
        return "undefined"
    if estimate["low"] is None:
        return f"{number(estimate['value'], 2)} (too few tasks for an interval)"
    interval = span(estimate["low"], estimate["high"], 2)
    return f"{number(estimate['value'], 2)} (95% interval {interval})"


def set_aside(source: Figures) -> str:
    counts = source["set_aside"]
    words = SET_ASIDE | {key: key for key in counts if key not in SET_ASIDE}
    return ", ".join(f"{counts[key]:,} {words[key]}" for key in words if key in counts) or "None"


def listed(parts: Iterable[str]) -> str:
    return str(get_text_list(list(parts), "and"))


def selection(how: str) -> str:
    return (
        f"The items were selected, and are no random sample. {one_line(how)} Prevalence and "
        "agreement on them don't generalise."
    )


def one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def value_label(outcome: Outcome, value: Any) -> str:
    return outcome.labels.get(value) or str(value).replace("-", "−")
