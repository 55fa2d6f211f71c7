"""Plots as plain data. Each chart has a height for a width, and draws itself on a canvas."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from reports.charts.canvas import NARROW, WIDE
from reports.charts.curve import Curve
from reports.charts.density import Density
from reports.charts.heatmap import Heatmap
from reports.charts.intervals import Intervals
from reports.charts.lines import Lines
from reports.charts.shares import Shares
from reports.charts.trend import Trend
from reports.wording import SIMULATED

Chart = Annotated[
    Intervals | Shares | Heatmap | Curve | Density | Trend | Lines, Field(discriminator="kind")
]

MARK_HEIGHT = 18


@dataclass
class Plot:
    """`name` is unique in its report, and names the downloads. `marks` are drawn under it."""

    name: str
    title: str
    chart: Chart
    help: str = ""
    marks: list[str] = field(default_factory=list)
    kind: Literal["plot"] = "plot"

    @property
    def simulated(self) -> bool:
        return SIMULATED in self.marks

    def height(self, width: int) -> int:
        return self.chart.height(width) + MARK_HEIGHT * len(self.marks)

    @property
    def wide(self) -> tuple[int, int]:
        return WIDE, self.height(WIDE)

    @property
    def narrow(self) -> tuple[int, int]:
        return NARROW, self.height(NARROW)
