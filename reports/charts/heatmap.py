"""A coefficient for each pair of raters, as the lower half of a heat map."""

from dataclasses import dataclass
from typing import Literal

from reports.charts.canvas import WIDE, Canvas, ink_on, text_width
from reports.wording import number

BELOW = 76


@dataclass
class Heatmap:
    """A cell is two positions in `names`, the smaller first, and their value."""

    names: list[str]
    cells: list[tuple[int, int, float]]
    measure: str
    kind: Literal["heatmap"] = "heatmap"

    @property
    def alt(self) -> str:
        ends = (pick(self.cells, key=lambda cell: cell[2]) for pick in (min, max))
        low, high = (f"{number(v, 2)} ({self.names[a]} and {self.names[b]})" for a, b, v in ends)
        return f"Heat map of {self.measure} among {len(self.names)} raters, from {low} to {high}."

    def height(self, width: int) -> int:
        return self._measures(width)[2] * (len(self.names) - 1) + BELOW

    def draw(self, canvas: Canvas) -> None:
        import numpy as np
        from matplotlib.colors import LinearSegmentedColormap, Normalize

        colours, n = canvas.colours, len(self.names) - 1
        left, across, down = self._measures(canvas.width)
        steps = [colours.bad, colours.soft, colours.accent]
        shades = LinearSegmentedColormap.from_list("agreement", steps, 41)
        scale = Normalize(-1, 1)
        grid = np.full((n, n), np.nan)
        for a, b, value in self.cells:
            grid[b - 1, a] = value
            if across >= 30:
                ink = ink_on(shades(scale(value)))
                x, y = left + across * (a + 0.5), down * (b - 0.5)
                canvas.text(x, y, number(value, 2), ha="center", size=10, color=ink)
        axes = canvas.axes(left, 0, across * n, down * n)
        axes.pcolormesh(grid, cmap=shades, norm=scale, edgecolor=colours.surface, linewidth=0.5)
        axes.set_ylim(n, 0)
        axes.set_axis_off()

        # Columns go by number, so that no name has to stand on end.
        size = min(12, down - 2)
        for index, name in enumerate(self.names):
            if index:
                canvas.text(0, down * (index - 0.5), f"{index + 1}  {name}", left - 6, size=size)
            if index < n:
                x = left + across * (index + 0.5)
                canvas.text(x, down * n + 10, str(index + 1), ha="center", size=min(size, 10))
        canvas.text(0, down * n + 10, f"1  {self.names[0]}", left - 6, size=size)

        length = min(240, canvas.width - left - 10)
        bar = canvas.axes(left, down * n + 34, length, 10)
        edges = np.linspace(-1, 1, 42)
        bar.pcolormesh(edges, [0, 1], [(edges[1:] + edges[:-1]) / 2], cmap=shades, norm=scale)
        bar.set_axis_off()
        for share, text in [(0, "−1"), (0.5, "0"), (1, "1")]:
            canvas.text(left + length * share, down * n + 54, text, ha="center", size=10)
        canvas.text(0, down * n + 39, self.measure, left - 12, color=colours.muted)

    def _measures(self, width: int) -> tuple[int, int, int]:
        """The room for names, and a cell's width and height."""
        longest = max(text_width(f"00  {name}") for name in self.names)
        left = max(90, min(210 if width >= WIDE else 120, longest + 8))
        across = min(64, (width - left) // (len(self.names) - 1))
        return left, across, max(13, min(26, across))
