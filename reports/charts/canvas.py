"""What a chart draws on. Lengths are points, which a page shows as pixels."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from reports.wording import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDE, NARROW = 680, 330
FONT_SIZE = 12
HEADING = 28
LETTER = 7  # a little over the mean width of a letter


@dataclass(frozen=True)
class Colours:
    """The tokens of rubricate.css."""

    surface: str
    ink: str
    muted: str
    line: str
    accent: str
    soft: str
    bad: str


LIGHT = Colours("#ffffff", "#1f2023", "#5d5f66", "#dedbd3", "#24589c", "#e7effa", "#a82a22")
DARK = Colours("#1f2125", "#e9e8e4", "#a8aab1", "#383b42", "#8db8f2", "#21324b", "#f59b94")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    fill: Any


@dataclass(frozen=True)
class Canvas:
    """Places are measured from the top left. Charts set their own margins, since Matplotlib's
    layout engines draw everything twice."""

    figure: "Figure"
    width: int
    colours: Colours

    def axes(self, left: float, top: float, width: float, height: float) -> "Axes":
        full = self.figure.bbox.height
        box = (left / self.width, 1 - (top + height) / full, width / self.width, height / full)
        return self.figure.add_axes(box)

    def boxes(self, boxes: Sequence[Box], edge: str = "none") -> None:
        from matplotlib.collections import PolyCollection
        from matplotlib.transforms import Affine2D

        corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h, _ in boxes]
        fractions = Affine2D().scale(1 / self.width, -1 / self.figure.bbox.height).translate(0, 1)
        shapes = PolyCollection(corners, facecolors=[box.fill for box in boxes], edgecolors=edge)
        shapes.set(transform=fractions + self.figure.transFigure, linewidth=0.5)
        self.figure.add_artist(shapes)

    def headings(self, groups: Sequence[str], tops: Sequence[int], **style: Any) -> None:
        """Above the rows where `stacked` left room for one."""
        for (before, group), top in zip(pairwise(["", *groups]), tops, strict=False):
            if group != before:
                self.text(1, top - 10, group, self.width * 7 / 8, weight="bold", **style)

    def text(self, x: float, y: float, text: str, room: float = 0, **style: Any) -> None:
        """Centred on y, and cut short to fit `room`."""
        across, up = x / self.width, 1 - y / self.figure.bbox.height
        self.figure.text(across, up, fitted(text, room or self.width), va="center", **style)


def stacked(groups: Sequence[str], step: int, start: int = 0) -> list[int]:
    """Each row's top, with room for a heading wherever the group changes."""
    headings = accumulate(before != group for before, group in pairwise(["", *groups]))
    return [start + step * row + HEADING * n for row, n in enumerate(headings)]


def text_width(text: str) -> int:
    return LETTER * sum(map(_letters, text))


def fitted(text: str, room: float) -> str:
    """Cut in the middle, as names often differ only at their ends."""
    text = one_line(text)
    if text_width(text) <= room:
        return text
    half = (room / LETTER - 1) / 2
    head, tail = (
        sum(n <= half for n in accumulate(map(_letters, end))) for end in (text, text[::-1])
    )
    return f"{text[:head]}…{text[len(text) - tail :]}"


def ink_on(colour: Any) -> str:
    """Black or white, whichever reads better on a colour."""
    from matplotlib.colors import to_rgb

    red, green, blue = (part**2.2 for part in to_rgb(colour))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else "#ffffff"


def _letters(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
