"""The sentences, plots and tables of “What if”."""

from collections.abc import Sequence
from typing import Any

from agreement.measures import coefficient
from criteria import Outcome
from reports import tables
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.charts.shares import Shares
from reports.diagnosis.scoring import Scoring, changed_labels
from reports.document import Block, Text
from reports.listing import items_table
from reports.measuring import prevalence
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import LEADING, Figures, count, with_interval

SIDES = ("Before", "After")


def unchanged(outcome: Outcome, figures: Figures) -> list[Block]:
    alpha = with_interval(figures["coefficients"][LEADING])
    text = (
        "Change a value above and press “Show”, to score the stored answers again. As the rubric "
        f"stands, Krippendorff's α on “{outcome.label}” is {alpha}."
    )
    return [Text(text, "lead"), _table(outcome, ["As it stands"], [figures], "")]


def lead(outcome: Outcome, data: Figures) -> str:
    if not data["n_changed_labels"]:
        return f"No label on “{outcome.label}” changes."
    old, new = (with_interval(data[side]["coefficients"][LEADING]) for side in ("before", "after"))
    return (
        f"“{outcome.label}” changes in {count(data['n_changed_labels'], 'label')} on "
        f"{count(len(data['changed_items']), 'item')}, and the majority on "
        f"{data['n_changed_majorities']:,} of those. Krippendorff's α goes from {old} to {new}."
    )


def derived_values(before: Scoring, after: Scoring) -> dict[str, Any]:
    """For each, how many labels change, and its α and its mean or shares on both sides."""

    def side(scoring: Scoring, name: str) -> dict[str, Any]:
        ratings, outcome = scoring.ratings(name), scoring.rubric.outcomes[name]
        alpha = coefficient(ratings, LEADING, outcome.level).as_dict()
        return {LEADING: alpha, "prevalence": prevalence(ratings, outcome)}

    return {
        value.name: {
            "n_changed_labels": changed_labels(before, after, value.name).n_labels,
            "before": side(before, value.name),
            "after": side(after, value.name),
        }
        for value in before.rubric.derived
    }


def comparison(
    ask: Ask, before: Scoring, after: Scoring, items: list[int], data: Figures, changes: str
) -> list[Block]:
    name, sides = data["outcome"], [data["before"], data["after"]]
    outcome = before.rubric.outcomes[name]
    blocks: list[Block] = []
    if (lost := sides[0]["n_labels"] - sides[1]["n_labels"]) > 0:
        text = (
            f"{count(lost, 'label')} fewer can be scored, since the changes affect which "
            "questions are asked. So the two sides don't rest on the same labels."
        )
        blocks.append(Text(text, "warn"))
    points = [
        Point.of(side, figures["coefficients"][key], tables.coefficient_name(sides, key))
        for key in (LEADING, "gwet_ac1", "percent")
        for side, figures in zip(SIDES, sides, strict=True)
    ]
    chart = Intervals(points, "Estimate and 95% interval")
    blocks.append(Plot("coefficients", f"Agreement on “{outcome.label}”", chart))
    if all(figures["prevalence"]["shares"] for figures in sides):
        blocks.append(Plot("prevalence", "Prevalence", _shares(outcome, sides)))
    blocks += [_table(outcome, SIDES, sides, changes), _scores(ask, before, data, changes)]
    if items:
        columns = {
            side: (scoring.ratings(name), scoring.rubric.outcomes[name])
            for side, scoring in zip(SIDES, (before, after), strict=True)
        }
        table = items_table(ask.study, "changed", "Items whose label changes", items, columns)
        table.help = f"Those whose majority changes come first. {table.help}".strip()
        blocks.append(table)
    return blocks


def _table(outcome: Outcome, names: Sequence[str], sides: Sequence[Figures], help: str) -> Table:
    rows = tables.coefficient_rows(sides) + tables.prevalence_rows([s["prevalence"] for s in sides])
    rows.append([Cell("Labels"), *(count_cell(side["n_labels"]) for side in sides)])
    title = f"Agreement and prevalence of “{outcome.label}”"
    return Table("agreement", title, ["", *names], rows, help)


def _shares(outcome: Outcome, sides: Sequence[Figures]) -> Shares:
    """A map may lose a category, and never gains one."""
    shares = [{s["value"]: s["share"] for s in side["prevalence"]["shares"]} for side in sides]
    rows = [
        (side, [found.get(value, 0.0) for value in outcome.labels])
        for side, found in zip(SIDES, shares, strict=True)
    ]
    return Shares(list(outcome.labels.values()), rows, outcome.level != "nominal")


def _scores(ask: Ask, before: Scoring, data: Figures, changes: str) -> Table:
    rows = []
    for name, each in data["derived"].items():
        sides, n = (each["before"], each["after"]), each["n_changed_labels"]
        query = ask.query | {"sets": [before.sheets.source.key], "outcome": [name]}
        rows.append(
            [
                Cell(before.rubric.outcomes[name].label),
                count_cell(n, ask.link("what-if", **query) + "#changed" if n else ""),
                *(number_cell(side["prevalence"]["mean"]) for side in sides),
                *(estimate_cell(side[LEADING]) for side in sides),
            ]
        )
    columns = ["Value", "Labels that change", "Mean before", "Mean after", "α before", "α after"]
    return Table("scores", "Every derived value", columns, rows, changes)
