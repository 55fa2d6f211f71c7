"""The report “Agreement”: how well the raters of each chosen label set agree."""

from typing import Any

from reports import tables
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_outcome, choose_sets, with_outcomes
from reports.document import Block, Document, Empty, Text
from reports.measuring import measure, prevalence, timing
from reports.sources import Source
from reports.table import Table
from reports.wording import listed, with_interval

PLOTTED = ("krippendorff_alpha", "fleiss_kappa", "gwet_ac1")


def build(ask: Ask) -> Document:
    if not (sources := with_outcomes(ask.sources)):
        return Document(
            [
                Empty(
                    "No agreement to show yet",
                    "It appears once two people have labelled the same item.",
                )
            ]
        )
    name, sources = choose_outcome(ask, sources)
    chosen = choose_sets(ask, sources, sources)
    groups = [_within(ask, source, name) for source in chosen]
    points = [
        Point.of(group["name"], group["coefficients"][key], tables.coefficient_name(groups, key))
        for key in PLOTTED
        for group in groups
    ]
    rows = tables.coefficient_rows(groups) + tables.prevalence_rows(
        [g["prevalence"] for g in groups]
    )
    alphas = (f"{with_interval(g['coefficients'][PLOTTED[0]])} in “{g['name']}”" for g in groups)
    blocks: list[Block] = [
        Text(f"Krippendorff's α is {listed(alphas)}.", "lead"),
        Plot("coefficients", "Agreement", Intervals(points, "Estimate and 95% interval")),
        Table("agreement", "Agreement and prevalence", ["", *(s.name for s in chosen)], rows),
    ]
    return Document(blocks, {"outcome": name, "sets": groups})


def _within(ask: Ask, source: Source, name: str) -> dict[str, Any]:
    labels, outcome = ask.labels(source), source.outcomes[name]
    ratings = labels.column(name).ratings(outcome)
    return measure(ratings, outcome) | {
        "name": source.name,
        "prevalence": prevalence(ratings, outcome),
        "seconds": timing(labels.seconds),
    }
