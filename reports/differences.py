"""Tested differences as a verdict, a plot and a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agreement.difference import Comparison
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.document import Block, Text
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import count, listed

METHOD = (
    "The test adds the variance over items (a paired jackknife) to that over annotators (leaving "
    "out one at a time), and errs on the careful side."
)


@dataclass(frozen=True)
class Difference:
    first: str
    second: str
    result: Comparison

    @property
    def sentence(self) -> str:
        return self.result.sentence(self.first, self.second)

    @property
    def estimate(self) -> dict[str, Any]:
        result = self.result
        ends = {"low": result.low, "high": result.high}
        return {"value": result.difference, "reason": result.reason} | ends

    def as_dict(self) -> dict[str, Any]:
        names = {"names": [self.first, self.second], "sentence": self.sentence}
        return names | self.result.as_dict()


def difference_blocks(
    name: str, found: Sequence[Difference], key: str, outcome: str, against: str = ""
) -> Iterator[Block]:
    """The first is the verdict."""
    yield Text(found[0].sentence if len(found) == 1 else _summary(found), "lead")
    measure, percent = found[0].result.first.estimate.name, key == "percent"
    title = f"Difference in {measure} on “{outcome}”" + (f", with “{against}”" if against else "")
    corrected = sum(each.result.low is not None for each in found) > 1
    intervals = "95% intervals"
    if corrected:
        intervals = "Each interval is widened to the level at which Holm's correction tests it"
    if any(each.result.difference is not None for each in found):
        points = [Point.of(f"less {d.second}", d.estimate, group=d.first) for d in found]
        if len(found) == 1:
            [only] = found
            sides = {only.first: only.result.first, only.second: only.result.second}
            points = [
                *(
                    Point.of(n, side.estimate.as_dict(), "Each, over items")
                    for n, side in sides.items()
                ),
                Point.of("First less second", only.estimate, "Difference"),
            ]
        chart = Intervals(points, measure, (-0.1, 0.1), percent=percent)
        help = f"{intervals}. A difference above 0 favours the first side."
        if any(each.result.low is not None and not each.result.general for each in found):
            help += " With too few annotators, an interval holds for these people only."
        yield Plot(f"{name}-plot", title, chart, help)
    columns = ["First side", "Second side", "Difference", "p", "First", "Second", "Items"]
    columns[3] += " (Holm)" if corrected else ""
    rows = [_row(each, percent) for each in found]
    yield Table(name, title, columns, rows, f"{intervals}. {METHOD}", n_text=2)


def _summary(found: Sequence[Difference]) -> str:
    clear = [
        (each.first, each.second)[:: 1 if each.result.verdict == "higher" else -1]
        for each in found
        if each.result.verdict in ("higher", "lower")
    ]
    n_tested = sum(each.result.verdict is not None for each in found)
    if not n_tested:
        return f"None of the {len(found)} comparisons allows a general verdict. The table says why."
    among = f"After Holm's correction for {count(n_tested, 'comparison')}"
    rest = f" {len(found) - n_tested} more allow no general verdict." if found[n_tested:] else ""
    if not clear:
        return f"{among}, these data don't show which side agrees more.{rest}"
    claims = listed(f"for “{above}” than for “{below}”" for above, below in clear)
    unclear = "; the rest are unclear" if len(clear) < n_tested else ""
    return f"{among}, agreement is higher {claims}{unclear}.{rest}"


def _row(difference: Difference, percent: bool) -> list[Cell]:
    result = difference.result
    sides = (number_cell(s.estimate.value, percent=percent) for s in (result.first, result.second))
    test = Cell("–", reason=result.reason if result.low is not None else None)
    if (p := result.p if result.p_adjusted is None else result.p_adjusted) is not None:
        text = "< 0.001" if p < 0.001 else f"{p:.3f}"
        test = Cell(text, f"df {result.df:,.1f}", result.reason, p)
    return [
        Cell(difference.first),
        Cell(difference.second),
        estimate_cell(difference.estimate, percent=percent),
        test,
        *sides,
        count_cell(result.n_items),
    ]
