"""A share against a count, with a band for its error."""

from dataclasses import dataclass
from typing import Literal

from reports.charts.canvas import WIDE, Canvas

LEFT, TOP, BOTTOM = 46, 28, 44


@dataclass
class Curve:
    """A point is its count, its share and that share's interval. `aim` is drawn for reference, and
    the point at `chosen` stands out."""

    points: list[tuple[int, float, float, float]]
    across: str
    up: str
    aim: float
    chosen: int | None = None
    kind: Literal["curve"] = "curve"

    @property
    def alt(self) -> str:
        points = "; ".join(f"{x:,}: {y:.0%}" for x, y, *_ in self.points)
        return f"{self.up} by {self.across.lower()}. {points}."

    def height(self, width: int) -> int:
        return 300 if width >= WIDE else 250

    def draw(self, canvas: Canvas) -> None:
        colours, width, height = canvas.colours, canvas.width, self.height(canvas.width)
        inner = width - LEFT - 16
        axes = canvas.axes(LEFT, TOP, inner, height - TOP - BOTTOM)
        xs, ys, lows, highs = zip(*self.points, strict=True)
        axes.set(xscale="log", xlim=(xs[0] / 1.15, xs[-1] * 1.15), ylim=(0, 1))
        axes.axhline(self.aim, color=colours.muted, linewidth=1, linestyle="--")
        axes.fill_between(xs, lows, highs, color=colours.soft)
        axes.plot(xs, ys, "o-", color=colours.accent, linewidth=2, markersize=6, clip_on=False)
        for x, y, *_ in (point for point in self.points if point[0] == self.chosen):
            axes.plot(x, y, "o", color=colours.ink, markersize=11, clip_on=False)
            side = "left" if x * x < xs[0] * xs[-1] else "right"
            shift = (0, -22 if y > 0.2 else 14)
            axes.annotate(f"This plan: {y:.0%}", (x, y), shift, textcoords="offset points", ha=side)
        # Where two counts are too close for their numbers, the chosen one is named.
        gap = (xs[-1] / xs[0]) ** (32 / inner)
        named: list[int] = []
        for x in sorted(xs, key=lambda x: x != self.chosen):
            if all(max(x / other, other / x) > gap for other in named):
                named.append(x)
        axes.set_xticks(named, [f"{x:,}" for x in named])
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.grid(axis="y")
        canvas.text(1, 8, self.up, color=colours.muted, size=11)
        middle = LEFT + inner / 2
        canvas.text(middle, height - 10, self.across, ha="center", color=colours.muted, size=11)
