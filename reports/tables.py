"""Rows that several reports' tables share."""

from collections.abc import Sequence

from agreement import COEFFICIENTS
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import Figures, count, number, span

Row = list[Cell]


def side_by_side(
    name: str, title: str, headings: Sequence[str], groups: Sequence[Figures]
) -> Table:
    """A column for each group, as `measuring.describe` gives them."""
    counts = {
        "n_raters": "Raters",
        "n_labels": "Labels",
        "n_items": "Items",
        "n_shared_items": "Items with two labels or more",
    }
    if any(group["n_unanswered"] for group in groups):
        counts["n_unanswered"] = "Not asked, or left blank"
    rows = coefficient_rows(groups) + prevalence_rows([group["prevalence"] for group in groups])
    rows += [[Cell(words), *(count_cell(g[key]) for g in groups)] for key, words in counts.items()]
    if any(group["seconds"] for group in groups):
        rows.append([Cell("Median seconds an item"), *(_time(g["seconds"]) for g in groups)])
    help = "Coefficients come with their 95% intervals over items."
    if least := {group["pairs"]["min_shared"] for group in groups if group["pairs"]}:
        shared = " or ".join(map(str, sorted(least)))
        help += f" Cohen's κ is the mean over the pairs that share at least {shared} items."
    return Table(name, title, ["Measure", *headings], rows, help, most=len(rows))


def coefficient_name(groups: Sequence[Figures], key: str) -> str:
    return " or ".join(dict.fromkeys(group["coefficients"][key]["name"] for group in groups))


def coefficient_rows(groups: Sequence[Figures]) -> list[Row]:
    """A column for each group, as `measuring.measure` gives them."""
    return [
        [Cell(coefficient_name(groups, key)), *(_coefficient(group, key) for group in groups)]
        for key in COEFFICIENTS
    ]


def prevalence_rows(groups: Sequence[Figures]) -> list[Row]:
    """A column for each group, as `measuring.prevalence` gives them."""
    shares = [{each["value"]: each["share"] for each in group["shares"]} for group in groups]
    labels = {each["value"]: each["label"] for group in groups for each in group["shares"]}
    rows = [
        [Cell(f"Share of “{label}”"), *(number_cell(s.get(value), percent=True) for s in shares)]
        for value, label in labels.items()
    ]
    if any(group["mean"] is not None for group in groups):
        rows.append([Cell("Mean"), *(number_cell(group["mean"]) for group in groups)])
    return rows


def _time(seconds: Figures | None) -> Cell:
    if seconds is None:
        return Cell("–")
    low, high = seconds["quartiles"]
    return number_cell(seconds["median"], 1, detail=f"middle half {span(low, high, 1)}")


def _coefficient(group: Figures, key: str) -> Cell:
    if key == "cohen_kappa" and (pairs := group.get("pairs")):
        return _mean_of_pairs(pairs)
    return estimate_cell(group["coefficients"][key], percent=key == "percent")


def _mean_of_pairs(pairs: Figures) -> Cell:
    if pairs["mean"] is None:
        return Cell("Undefined", reason=pairs["reason"])
    detail = (
        f"mean of {count(pairs['n_defined'], 'pair')}, range {span(pairs['min'], pairs['max'], 2)}"
    )
    undefined = pairs["n_pairs"] - pairs["n_defined"]
    reason = f"Cohen's κ is undefined for {count(undefined, 'more pair')}." if undefined else None
    return Cell(number(pairs["mean"]), detail, reason, pairs["mean"])
