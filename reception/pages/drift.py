"""Mean PONOS over time and by community."""

import math
from typing import Any

import polars as pl

from agreement.estimate import wilson
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.charts.trend import Trend
from reports.document import Block, Text
from reports.table import Cell, Table, count_cell, estimate_cell
from reports.wording import count

PERIODS = {"day": ("1d", "%Y-%m-%d"), "week": ("1w", "%Y-%m-%d"), "month": ("1mo", "%Y-%m")}
MOST_PERIODS, MOST_PLOTTED, MOST_LISTED = 40, 15, 500
DAYS = {"day": 1, "week": 7, "month": 31}
HELP = "Each message counts once. The intervals are 95%, over messages."


def mean_of(ponos: pl.Series) -> dict[str, Any]:
    values, n = ponos.to_numpy(), len(ponos)
    mean = float(values.mean())
    low, high = wilson(mean, float(values.std(ddof=1)) / math.sqrt(n), n) if n > 1 else (None, None)
    return {"n": n, "value": mean, "low": low, "high": high}


def blocks(measured: pl.DataFrame) -> tuple[list[Block], dict[str, Any]]:
    over_time, periods = _over_time(measured)
    by_community, communities = _by_community(measured)
    found = [Text("Over time and by community", "heading"), *over_time, *by_community]
    return found, {"over_time": periods, "by_community": communities}


def _over_time(measured: pl.DataFrame) -> tuple[list[Block], dict[str, Any]]:
    dated = measured.filter(pl.col("comment_time") >= 0)
    if dated.is_empty():
        return [Text("PONOS over time needs a column comment_time in the items.", "help")], {}
    times = dated["comment_time"].to_numpy()
    days = (times.max() - times.min()) / 86_400
    unit = next((unit for unit in PERIODS if days < MOST_PERIODS * DAYS[unit]), "year")
    every, written = PERIODS.get(unit, ("1y", "%Y"))
    start = pl.from_epoch(pl.col("comment_time").cast(pl.Int64)).dt.truncate(every).dt.date()
    groups = dated.group_by(start.alias("start")).agg("ponos").sort("start")
    means = dict(zip(groups["start"], map(mean_of, groups["ponos"]), strict=True))
    named = {f"{day:{written}}": mean for day, mean in means.items()}
    title, help = f"Mean PONOS by {unit}", f"{HELP} Dates are in UTC."
    if undated := measured.height - dated.height:
        help += f" Left out: {count(undated, 'message')} with no time."
    points = [(day.toordinal(), Point.of(f"{day:{written}}", m)) for day, m in means.items()]
    plot = Plot("over-time", title, Trend(points, "Mean PONOS"), help)
    return [plot, _table("periods", f"{title}, as a table", unit.title(), named)], named


def _by_community(measured: pl.DataFrame) -> tuple[list[Block], dict[str, Any]]:
    groups = measured.filter(pl.col("community") != "").group_by("community").agg("ponos")
    if groups.is_empty():
        return [Text("PONOS by community needs a column community in the items.", "help")], {}
    largest = groups.sort(-pl.col("ponos").list.len().cast(pl.Int64), "community").head(MOST_LISTED)
    means = dict(zip(largest["community"], map(mean_of, largest["ponos"]), strict=True))
    points = [Point.of(f"{name} ({mean['n']:,})", mean) for name, mean in means.items()]
    title, help = "Mean PONOS by community", HELP
    if groups.height > MOST_PLOTTED:
        help += f" The plot has the {MOST_PLOTTED} largest, and the table up to {MOST_LISTED}."
    chart = Intervals(points[:MOST_PLOTTED], "Mean PONOS", (0, 0.5), None)
    table = _table("communities", f"{title}, as a table", "Community", means)
    return [Plot("by-community", title, chart, help), table], means


def _table(name: str, title: str, heading: str, means: dict[str, Any]) -> Table:
    rows = [[Cell(key), count_cell(mean["n"]), estimate_cell(mean)] for key, mean in means.items()]
    return Table(name, title, [heading, "Messages", "Mean PONOS"], rows, folded=True)
