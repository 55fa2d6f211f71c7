"""A report's table. It knows nothing of HTML or of any file format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from reports.wording import SIMULATED, number, span


@dataclass
class Cell:
    """`detail` goes under the text, and `reason` says in a note why something is missing.

    CSV takes the unrounded `value`, `low` and `high`. `shade`, from 0 to 5, tints it on a page.
    """

    text: str
    detail: str = ""
    reason: str | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    link: str = ""
    shade: int = 0

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


@dataclass
class Table:
    """`name` is unique in its report, and names the downloads. A row's first cell is its heading.

    The first `n_text` columns hold words and the others numbers. A page shows `most` rows, and a
    download all. A `folded` table opens on a click.
    """

    name: str
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    help: str = ""
    n_text: int = 1
    most: int = 40
    folded: bool = False
    marks: list[str] = field(default_factory=list)
    kind: Literal["table"] = "table"

    @property
    def shown(self) -> list[list[Cell]]:
        return self.rows[: self.most]

    @property
    def simulated(self) -> bool:
        return SIMULATED in self.marks

    @property
    def reasons(self) -> list[str]:
        """Each once, with the columns that it concerns."""
        concerned: dict[str, dict[str, None]] = {}
        for row in self.rows:
            for column, cell in zip(self.columns, row, strict=True):
                if cell.reason:
                    concerned.setdefault(cell.reason, {})[column] = None
        return [f"{', '.join(columns)}: {reason}" for reason, columns in concerned.items()]

    @property
    def notes(self) -> list[str]:
        """All that goes under it in a file."""
        return [*self.marks, *filter(None, [self.help]), *self.reasons]


def count_cell(n: int, link: str = "") -> Cell:
    return Cell(f"{n:,}", value=int(n), link=link)


def number_cell(
    value: float | None, digits: int = 3, *, percent: bool = False, detail: str = ""
) -> Cell:
    """None and NaN are a dash."""
    if value is None or value != value:
        return Cell("–")
    return Cell(number(value, digits, percent), detail, value=float(value))


def estimate_cell(estimate: Mapping[str, Any], *, percent: bool = False) -> Cell:
    """From `Estimate.as_dict()`, or anything with `value`, `low`, `high` and `reason`."""
    value, low, high, reason = (estimate.get(key) for key in ("value", "low", "high", "reason"))
    if value is None:
        return Cell("Undefined", reason=reason)
    text = number(value, percent=percent)
    if low is None or high is None:
        return Cell(text, "no interval", reason, value)
    return Cell(text, span(low, high, percent=percent), None, value, low, high)
