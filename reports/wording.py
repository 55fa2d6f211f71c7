"""A report's figures in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.text import get_text_list

Figures = Mapping[str, Any]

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
    "example": "on the rubric's own examples",
}


def number(value: float, digits: int = 3, percent: bool = False) -> str:
    text = f"{value:z.1%}" if percent else f"{value:z.{digits}f}"
    return text.replace("-", "−")


def span(low: float, high: float, digits: int = 3, percent: bool = False) -> str:
    return f"{number(low, digits, percent)} to {number(high, digits, percent)}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def lead(outcome: Figures) -> str:
    """Each arm's α, with no verdict on them."""
    alphas = {f"“{arm['arm']}”": arm["coefficients"][LEADING] for arm in outcome["arms"]}
    parts = [f"{_with_interval(a)} in {arm}" for arm, a in alphas.items() if a["value"] is not None]
    undefined: dict[str, list[str]] = {}
    for arm, alpha in alphas.items():
        if alpha["value"] is None:
            undefined.setdefault(alpha["reason"], []).append(arm)
    subject = f"Agreement on “{outcome['label']}” (Krippendorff's α) is"
    sentences = [f"{subject} {_listed(parts)}."] if parts else []
    for reason, arms in undefined.items():
        sentences.append(f"{'It is' if sentences else subject} undefined in {_listed(arms)}.")
        sentences.append(reason)
    return " ".join(sentences)


def comparison_lead(comparison: Figures) -> str:
    rater, people = (
        comparison[key]["coefficients"][LEADING] for key in ("with_one_person", "among_people")
    )
    if not comparison["n_shared_items"]:
        return "None of these items has labels from two people, so the majority is one person."
    items = count(comparison["n_shared_items"], "item")
    return (
        f"On {items} with labels from two people or more, its α with one person is "
        f"{_with_interval(rater)}. Among the people, α is {_with_interval(people)}."
    )


def set_aside(source: Figures) -> str:
    counts = source["set_aside"]
    parts = [f"{counts[key]:,} {words}" for key, words in SET_ASIDE.items() if key in counts]
    return ", ".join(parts) or "None"


def _with_interval(estimate: Figures) -> str:
    if estimate["value"] is None:
        return "undefined"
    if estimate["low"] is None:
        return f"{number(estimate['value'], 2)} (too few tasks for an interval)"
    interval = span(estimate["low"], estimate["high"], 2)
    return f"{number(estimate['value'], 2)} (95% interval {interval})"


def _listed(parts: Sequence[str]) -> str:
    return str(get_text_list(list(parts), "and"))
