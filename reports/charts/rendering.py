"""A plot as SVG or PDF. Importing this loads Matplotlib."""

import io
import threading
import warnings
from functools import cache
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from reports.charts import MARK_HEIGHT, Plot
from reports.charts.canvas import DARK, FONT_SIZE, LIGHT, WIDE, Canvas, Colours

# Matplotlib's settings and its fonts are shared by the whole process.
LOCK = threading.Lock()
# For the scripts that Matplotlib's own font lacks, where the machine has them.
FALLBACKS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")

warnings.filterwarnings("ignore", "Glyph .* missing from font")


def render(plot: Plot, format: str, width: int = WIDE, *, dark: bool = False) -> bytes:
    colours, height = DARK if dark else LIGHT, plot.height(width)
    file = io.BytesIO()
    with LOCK, matplotlib.rc_context(_settings(colours)):
        figure = Figure((width / 72, height / 72), dpi=72)
        canvas = Canvas(figure, width, colours)
        plot.chart.draw(canvas)
        for n, mark in enumerate(reversed(plot.marks)):
            y = height - MARK_HEIGHT * (n + 0.5)
            canvas.text(0, y, mark, 2 * width, color=colours.bad, size=10)
        undated = {"Date" if format == "svg" else "CreationDate": None}
        figure.savefig(file, format=format, metadata=undated)
    return file.getvalue()


@cache
def _settings(colours: Colours) -> Any:
    """Complete, so that a matplotlibrc on the machine changes nothing."""
    defaults = {key: v for key, v in matplotlib.rcParamsDefault.items() if key != "backend"}
    installed = set(get_font_names())
    return defaults | {
        "text.parse_math": False,
        "font.size": FONT_SIZE,
        "font.family": ["sans-serif", *(name for name in FALLBACKS if name in installed)],
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "svg.fonttype": "none",  # text stays text
        "svg.hashsalt": "rubricate",
        "pdf.fonttype": 42,  # publishers refuse Type 3
        "figure.facecolor": colours.surface,
        "axes.facecolor": colours.surface,
        "text.color": colours.ink,
        "axes.edgecolor": colours.line,
        "axes.labelcolor": colours.muted,
        "grid.color": colours.line,
        "axes.axisbelow": True,
        "axes.titley": 1.0,  # left open, it is found by measuring every tick
        **{f"axes.spines.{side}": False for side in ("left", "right", "top")},
        **{f"{axis}tick.color": colours.line for axis in "xy"},
        **{f"{axis}tick.labelcolor": colours.muted for axis in "xy"},
        **{f"{axis}tick.labelsize": 11 for axis in "xy"},
    }
