"""How each row's labels divide among the categories, as stacked bars."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal

from reports.charts.canvas import WIDE, Box, Canvas, ink_on, stacked, text_width

ROW, LEGEND_ROW = 22, 20
# Okabe and Ito's colours, which stay apart for colour-blind readers.
NOMINAL = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999")


@dataclass
class Shares:
    """A row is a name and its share of each category. `ordered` ones get shades of one colour."""

    categories: list[str]
    rows: list[tuple[str, list[float]]]
    ordered: bool = False
    groups: list[str] = field(default_factory=list)  # each row's heading, if any
    kind: Literal["shares"] = "shares"

    @property
    def alt(self) -> str:
        rows = (f"{name}: {', '.join(f'{s:.0%}' for s in shares)}" for name, shares in self.rows)
        return f"Shares of {', '.join(self.categories)}. {'; '.join(rows)}."

    def height(self, width: int) -> int:
        return max(self._tops(width), default=0) + ROW + 4

    def draw(self, canvas: Canvas) -> None:
        width, fills, boxes = canvas.width, self._fills(), []
        legend = self._legend(width)
        for (x, y), name, fill in zip(legend, self.categories, fills, strict=True):
            boxes.append(Box(x, y - 6, 12, 12, fill))
            canvas.text(x + 18, y, name, 180)

        room = min(230 if width >= WIDE else 140, max(text_width(name) for name, _ in self.rows))
        left, length = room + 12, width - room - 12
        tops = self._tops(width)
        canvas.headings(self.groups, tops)
        for top, (name, shares) in zip(tops, self.rows, strict=True):
            y = top + ROW // 2
            canvas.text(0, y, name, room)
            for end, share, fill in zip(accumulate(shares), shares, fills, strict=True):
                start = left + (end - share) * length
                boxes.append(Box(start, y - 9, share * length, 18, fill))
                if share * length > 30:
                    middle = start + share * length / 2
                    canvas.text(middle, y, f"{share:.0%}", ha="center", size=10, color=ink_on(fill))
        canvas.boxes(boxes, canvas.colours.surface)

    def _tops(self, width: int) -> list[int]:
        start = self._legend(width)[-1][1] + LEGEND_ROW // 2 + 4
        return stacked(self.groups or [""] * len(self.rows), ROW, start)

    def _fills(self) -> list[Any]:
        from matplotlib import colormaps

        n = len(self.categories)
        if not self.ordered and n <= len(NOMINAL):
            return list(NOMINAL[:n])
        shades = colormaps["Blues" if self.ordered else "turbo"]
        return [shades(0.2 + 0.7 * i / max(n - 1, 1)) for i in range(n)]

    def _legend(self, width: int) -> list[tuple[int, int]]:
        x, y, places = 0, LEGEND_ROW // 2, []
        for name in self.categories:
            needed = 32 + min(180, text_width(name))
            if x and x + needed > width:
                x, y = 0, y + LEGEND_ROW
            places.append((x, y))
            x += needed
        return places
