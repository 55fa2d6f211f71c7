"""Estimates with their intervals, a row each, on one axis."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from reports.charts.canvas import WIDE, Canvas, stacked, text_width
from reports.wording import Figures, number, span

AXIS = 44


@dataclass
class Point:
    """Rows with one `group` stand under it as a heading."""

    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    group: str = ""

    @classmethod
    def of(cls, label: str, estimate: Figures, group: str = "") -> Self:
        return cls(label, estimate["value"], estimate["low"], estimate["high"], group)


@dataclass
class Intervals:
    """The axis covers `covers` and every point. `line` is drawn for reference."""

    points: list[Point]
    axis: str
    covers: tuple[float, float] = (0, 1)
    line: float | None = 0
    digits: int = 2
    percent: bool = False
    kind: Literal["intervals"] = "intervals"

    @property
    def alt(self) -> str:
        rows = (f"{p.group}, {p.label}: {self._figures(p)}".lstrip(", ") for p in self.points)
        return f"{self.axis}. {'; '.join(rows)}."

    def height(self, width: int) -> int:
        return self._rows(width)[-1] + AXIS

    def draw(self, canvas: Canvas) -> None:
        colours, width, wide = canvas.colours, canvas.width, canvas.width >= WIDE
        tops, places, bottom = self._rows(width)
        figures = [self._figures(point) for point in self.points]
        right = max(map(text_width, figures))
        room = width - right - 8
        if wide:
            room = min(
                240,
                max(max(text_width(p.label), text_width(p.group) * 8 // 7) for p in self.points),
            )
        left = room + 16 if wide else 14
        axes = canvas.axes(left, 0, width - left - (right + 12 if wide else 14), bottom)

        behind: dict[str, Any] = {
            "bbox": {"facecolor": colours.surface, "edgecolor": "none", "pad": 1}
        }
        canvas.headings([point.group for point in self.points], tops, **behind)
        lift = 0 if wide else 15
        for point, y, text in zip(self.points, places, figures, strict=True):
            style = {} if wide else behind
            canvas.text(1, y - lift, point.label, room, **style)
            canvas.text(width - 1, y - lift, text, ha="right", color=colours.muted, **style)

        rows = list(zip(self.points, places, strict=True))
        bars = [(y, p.low, p.high) for p, y in rows if p.low is not None and p.high is not None]
        dots = [(p.value, y) for p, y in rows if p.value is not None]
        if self.line is not None:
            axes.axvline(self.line, color=colours.muted, linewidth=1)
        if bars:
            ys, lows, highs = zip(*bars, strict=True)
            axes.hlines(ys, lows, highs, color=colours.accent, linewidth=2.5, clip_on=False)
        if dots:
            ring = {"markersize": 10, "markeredgecolor": colours.surface}
            xs, ys = zip(*dots, strict=True)
            axes.plot(xs, ys, "o", color=colours.accent, clip_on=False, **ring)  # type: ignore[arg-type]

        ends = [*self.covers, *(x for x, _ in dots), *(x for bar in bars for x in bar[1:])]
        margin = (max(ends) - min(ends) or 1) / 50
        axes.set(xlim=(min(ends) - margin, max(ends) + margin), ylim=(bottom, 0), yticks=[])
        axes.locator_params("x", nbins=6 if wide else 5, steps=[1, 2, 2.5, 5, 10])
        scale, unit = (100, "%") if self.percent else (1, "")
        axes.xaxis.set_major_formatter(
            lambda x, _: f"{round(x * scale, 9):zg}{unit}".replace("-", "−")
        )
        axes.grid(axis="x")
        middle = (left + width - right - 12) / 2 if wide else width / 2
        canvas.text(middle, bottom + 34, self.axis, ha="center", color=colours.muted, size=11)

    def _figures(self, point: Point) -> str:
        if point.value is None:
            return "undefined"
        value = number(point.value, self.digits, self.percent)
        if point.low is None or point.high is None:
            return value
        return f"{value} ({span(point.low, point.high, self.digits, self.percent)})"

    def _rows(self, width: int) -> tuple[list[int], list[int], int]:
        """Where each row begins, where its point is, and the axis. On a phone words go above."""
        step = 24 if width >= WIDE else 38
        tops = stacked([point.group for point in self.points], step)
        return tops, [top + step - 12 for top in tops], max(tops, default=0) + step + 4
