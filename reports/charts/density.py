"""How many points fall in each cell of a plane, with two lines that part it into quadrants."""

from dataclasses import dataclass
from typing import Any, Literal

from reports.charts.canvas import WIDE, Box, Canvas

LEFT, TOP, BOTTOM = 52, 22, 100


@dataclass
class Density:
    """`counts` has a row for each step of `ys`. `corners` name the quadrants, in reading order.
    With `log`, places across are powers of ten."""

    counts: list[list[int]]
    xs: list[float]
    ys: list[float]
    cuts: tuple[float, float]
    corners: list[str]
    across: str
    up: str
    log: bool = False
    kind: Literal["density"] = "density"

    @property
    def alt(self) -> str:
        return f"Density of {self.up} against {self.across}. {'; '.join(self.corners)}."

    def height(self, width: int) -> int:
        return 440 if width >= WIDE else 360

    def draw(self, canvas: Canvas) -> None:
        import numpy as np
        from matplotlib.colors import LinearSegmentedColormap, LogNorm

        colours, width, height = canvas.colours, canvas.width, self.height(canvas.width)
        inner, floor, most = width - LEFT - 8, height - BOTTOM, max(5, *map(max, self.counts))
        axes = canvas.axes(LEFT, TOP, inner, floor - TOP)
        ramp = LinearSegmentedColormap.from_list("", [colours.surface, colours.accent])
        steps: Any = [ramp(0.3), colours.accent, colours.ink]
        shades = LinearSegmentedColormap.from_list("density", steps, 24)
        xs, cut = np.array(self.xs), self.cuts[0]
        if self.log:
            axes.set_xscale("log")
            xs, cut = 10**xs, 10**cut
        cells: Any = np.ma.masked_equal(self.counts, 0)
        axes.pcolormesh(xs, self.ys, cells, cmap=shades, norm=LogNorm(1, most))
        axes.axvline(cut, color=colours.bad, linewidth=1.5, linestyle="--")
        axes.axhline(self.cuts[1], color=colours.bad, linewidth=1.5, linestyle="--")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.spines[:].set_visible(True)

        size = 11 if width >= WIDE else 9
        for n, corner in enumerate(self.corners):
            x, side = (width - 8, "right") if n % 2 else (LEFT, "left")
            canvas.text(x, 10 if n < 2 else floor + 32, corner, ha=side, size=size, weight="bold")
        muted: dict[str, Any] = {"color": colours.muted, "size": 11}
        across = self.across + " (log scale)" * self.log
        canvas.text(LEFT + inner / 2, floor + 54, across, inner * 1.1, ha="center", **muted)
        canvas.text(8, (TOP + floor) / 2, self.up, ha="center", rotation=90, **muted)
        left = LEFT + inner / 2 - 40
        canvas.boxes([Box(left + 5 * n, floor + 76, 5.5, 10, shades(n)) for n in range(24)])
        canvas.text(left - 6, floor + 81, "In a cell: 1", ha="right", **muted)
        canvas.text(left + 126, floor + 81, f"{most:,}", **muted)
