"""A few quantities along one axis, such as losses by epoch."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any, Literal

from reports.charts.canvas import WIDE, Canvas

LEFT, TOP, BOTTOM = 46, 28, 44


@dataclass
class Lines:
    """Each series has a name and its points. All but the first are dashed and have markers."""

    series: list[tuple[str, list[tuple[float, float]]]]
    across: str
    up: str
    kind: Literal["lines"] = "lines"

    @property
    def alt(self) -> str:
        ends = (f"{name}: from {ps[0][1]:.3f} to {ps[-1][1]:.3f}" for name, ps in self.series)
        return f"{self.up} by {self.across.lower()}. {'; '.join(ends)}."

    def height(self, width: int) -> int:
        return 280 if width >= WIDE else 240

    def draw(self, canvas: Canvas) -> None:
        colours, height = canvas.colours, self.height(canvas.width)
        inner = canvas.width - LEFT - 16
        axes = canvas.axes(LEFT, TOP, inner, height - TOP - BOTTOM)
        styles = cycle([("-", colours.accent), ("o--", colours.ink), ("s:", colours.bad)])
        for (name, points), (style, colour) in zip(self.series, styles, strict=False):
            xs, ys = zip(*points, strict=True)
            axes.plot(xs, ys, style, color=colour, linewidth=2, label=name, clip_on=False)
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.locator_params("x", integer=True)
        axes.grid(axis="y")
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderpad": 0}
        axes.legend(ncols=len(self.series), frameon=False, fontsize=11, **place)
        canvas.text(1, 8, self.up, color=colours.muted, size=11)
        middle = LEFT + inner / 2
        canvas.text(middle, height - 10, self.across, ha="center", color=colours.muted, size=11)
