"""Where to draw estimates and their intervals, on one axis that ends at 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reports.tables import coefficient_name
from reports.wording import Figures, number, span

PLOTTED = ("krippendorff_alpha", "fleiss_kappa", "gwet_ac1")

Panel = tuple[str, list[tuple[str, Figures]]]


class Mark(NamedTuple):
    """Places are percentages of the axis, and empty where there is nothing to draw."""

    label: str
    value: str
    interval: str
    at: str
    low: str
    high: str


@dataclass(frozen=True)
class Plot:
    panels: list[tuple[str, list[Mark]]]
    ticks: list[tuple[str, str]]


def arms_plot(outcome: Figures) -> Plot | None:
    arms = outcome["arms"]
    return interval_plot(
        [
            (coefficient_name(arms, key), [(arm["arm"], arm["coefficients"][key]) for arm in arms])
            for key in PLOTTED
        ]
    )


def interval_plot(panels: Sequence[Panel]) -> Plot | None:
    """Panels in which nothing is defined are left out."""
    panels = [panel for panel in panels if any(e["value"] is not None for _, e in panel[1])]
    if not panels:
        return None
    ends = (e[key] for _, rows in panels for _, e in rows for key in ("value", "low"))
    least = min(0, *(end for end in ends if end is not None))
    step = 0.25 if least >= -0.25 else 0.5 if least >= -1 else math.ceil((1 - least) / 4)
    first = math.floor(least / step)

    def place(value: float | None) -> str:
        return "" if value is None else f"{(value - first * step) / (1 - first * step):.2%}"

    def mark(label: str, estimate: Figures) -> Mark:
        value, low, high = estimate["value"], estimate["low"], estimate["high"]
        text = "Undefined" if value is None else number(value, 2)
        interval = "" if low is None else span(low, high, 2)
        return Mark(label, text, interval, place(value), place(low), place(high))

    ticks = [n * step for n in range(first, math.floor(1 / step) + 1)]
    return Plot(
        [(title, [mark(*row) for row in rows]) for title, rows in panels],
        [(f"{tick:g}".replace("-", "−"), place(tick)) for tick in ticks],
    )
