"""A coefficient for each pair of raters, as the lower half of a heat map."""

from dataclasses import dataclass, field
from typing import Literal

from reports.charts.canvas import WIDE, Box, Canvas, ink_on, stacked, text_width
from reports.wording import number

BELOW = 48


@dataclass
class Heatmap:
    """A cell is two positions in `names`, the smaller first, and their value."""

    names: list[str]
    cells: list[tuple[int, int, float]]
    measure: str
    groups: list[str] = field(default_factory=list)  # each name's heading, if any
    kind: Literal["heatmap"] = "heatmap"

    @property
    def alt(self) -> str:
        ends = (pick(self.cells, key=lambda cell: cell[2]) for pick in (min, max))
        low, high = (f"{number(v, 2)} ({self.names[a]} and {self.names[b]})" for a, b, v in ends)
        return f"Heat map of {self.measure} among {len(self.names)} raters, from {low} to {high}."

    def height(self, width: int) -> int:
        *_, down, tops = self._measures(width)
        return tops[-1] + down + BELOW

    def draw(self, canvas: Canvas) -> None:
        from matplotlib.colors import LinearSegmentedColormap, Normalize

        colours, n = canvas.colours, len(self.names)
        left, across, down, tops = self._measures(canvas.width)
        canvas.headings(self.groups, tops)
        steps = [colours.bad, colours.surface, colours.accent]
        shades = LinearSegmentedColormap.from_list("agreement", steps, 41)
        scale = Normalize(-1, 1)
        boxes = []
        for a, b, value in self.cells:
            x, y, fill = left + across * a, tops[b], shades(scale(value))
            boxes.append(Box(x + 1, y + 1, across - 2, down - 2, fill))
            if across >= 30:
                place = x + across / 2, y + down / 2
                canvas.text(*place, number(value, 2), ha="center", size=10, color=ink_on(fill))
        canvas.boxes(boxes, colours.line)

        # A column has its rater's number on top, so that no name has to stand on end.
        size = min(12, down - 2)
        for index, name in enumerate(self.names):
            middle = tops[index] + down / 2
            canvas.text(0, middle, f"{index + 1}. {name}", (left - 6) * 12 / size, size=size)
            if index < n - 1:
                place = left + across * (index + 0.5), middle
                canvas.text(*place, str(index + 1), ha="center", color=colours.muted, size=10)

        step, top = min(240, canvas.width - left - 10) / shades.N, tops[-1] + down + 14
        canvas.boxes(
            [Box(left + step * i, top, step + 0.5, 10, shades(i)) for i in range(shades.N)]
        )
        for share, text in [(0, "−1"), (0.5, "0"), (1, "1")]:
            canvas.text(left + step * shades.N * share, top + 21, text, ha="center", size=10)
        canvas.text(0, top + 5, self.measure, left - 8, color=colours.muted)

    def _measures(self, width: int) -> tuple[int, int, int, list[int]]:
        """The room for names, a cell's width and height, and each row's top."""
        longest = max(text_width(f"00. {name}") for name in self.names)
        left = max(90, min(210 if width >= WIDE else 135, longest + 8))
        across = min(64, (width - left) // (len(self.names) - 1))
        down = max(13, min(26, across))
        return left, across, down, stacked(self.groups or [""] * len(self.names), down)
