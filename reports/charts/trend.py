"""Estimates with their intervals, along time."""

from dataclasses import dataclass
from typing import Literal

from reports.charts.canvas import WIDE, Canvas, text_width
from reports.charts.intervals import Point

LEFT, TOP, BOTTOM = 46, 28, 28


@dataclass
class Trend:
    """Each point comes with its place in time, in order. No line crosses the gaps."""

    points: list[tuple[int, Point]]
    up: str
    kind: Literal["trend"] = "trend"

    @property
    def alt(self) -> str:
        points = "; ".join(f"{point.label}: {point.value:.2f}" for _, point in self.points)
        return f"{self.up} over time. {points}."

    def height(self, width: int) -> int:
        return 260 if width >= WIDE else 220

    def draw(self, canvas: Canvas) -> None:
        colours, inner = canvas.colours, canvas.width - LEFT - 16
        axes = canvas.axes(LEFT, TOP, inner, self.height(canvas.width) - TOP - BOTTOM)
        for x, point in self.points:
            if point.low is not None and point.high is not None:
                axes.vlines(x, point.low, point.high, color=colours.accent, linewidth=2, alpha=0.5)
            axes.plot(x, point.value or 0, "o", color=colours.accent, markersize=6, clip_on=False)
        first, last = self.points[0][0], self.points[-1][0]
        margin = (last - first) / 10 or 1
        axes.set(xlim=(first - margin, last + margin), ylim=(0, None))
        named: dict[int, str] = {}
        for x, point in self.points:
            room = (text_width(point.label) + 12) * (last - first + 2 * margin) / inner
            if all(x - other > room for other in named):
                named[x] = point.label
        axes.set_xticks(list(named), list(named.values()))
        axes.grid(axis="y")
        canvas.text(1, 8, self.up, color=colours.muted, size=11)
