"""The tables of “Which criterion splits people”. Each number leads to its items."""

from collections.abc import Sequence
from dataclasses import replace

from reports.diagnosis.criterion import Criterion
from reports.diagnosis.splits import COEFFICIENTS, Splits
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import Figures

SEVERAL = "Only several together"


def causes(splits: Splits, found: Figures) -> Table:
    def row(label: str, amount: Figures, show: str, alone: Cell) -> list[Cell]:
        link = splits.link(show=show) if amount["n_pairs"] else ""
        share = replace(estimate_cell(amount["share"], percent=True), link=link)
        counts = (count_cell(amount[key], link) for key in ("n_items", "n_pairs"))
        return [Cell(label), share, *counts, alone]

    rows = []
    for cause in found["causes"]:
        name, n = cause["criterion"], cause["n_pairs_alone"]
        alone = count_cell(n, splits.link(show=f"alone:{name}") if n else "")
        rows.append(row(cause["label"], cause, f"caused:{name}", alone))
    rows.append(row(SEVERAL, found["several"], "several", Cell("–")))
    totals = (count_cell(found[key], splits.link()) for key in ("n_items", "n_pairs"))
    rows.append([Cell("All"), number_cell(1, percent=True), *totals, Cell("–")])
    return Table(
        "causes",
        f"Disagreements on “{splits.outcome.label}” that each criterion causes",
        ["Criterion", "Share", "Items", "Pairs of raters", "Pairs with no other cause"],
        rows,
        "A criterion is a cause if swapping the two raters' answers on it alone, in either "
        "direction, makes their labels equal. In the shares, each item's pairs together weigh 1.",
        most=len(rows),
    )


def agreement(splits: Splits, figures: Sequence[Figures]) -> Table:
    rows = []
    for criterion, each in zip(splits.criteria, figures, strict=True):
        link = splits.link(show=f"split:{criterion.name}") if each["n_split_items"] else ""
        estimates = (
            replace(estimate_cell(each["coefficients"][key], percent=key == "percent"), link=link)
            for key in COEFFICIENTS
        )
        split = count_cell(each["n_split_items"], link)
        split.detail = f"of {each['n_shared_items']:,}"
        name = Cell(criterion.label, "" if each["level"] == "nominal" else each["level"])
        rows.append([name, _prevalence(splits, criterion, each["prevalence"]), *estimates, split])
    help = "With 95% intervals, among the raters who were asked."
    if any(each["level"] != "nominal" for each in figures):
        help += " On an ordered scale, α and Gwet's coefficient (then AC2) are weighted."
    columns = ["Prevalence", "Krippendorff's α", "Gwet's AC1", "Percent agreement", "Split items"]
    title = "Agreement on each criterion"
    return Table("criteria", title, ["Criterion", *columns], rows, help, most=len(rows))


def overlap(splits: Splits, figures: Sequence[Figures]) -> Table:
    rows = []
    for question, each in zip(splits.marked, figures, strict=True):
        marked = each["n_items"] - each["n_unmarked"]
        link = splits.link(show=f"marks:{question.name}") if marked else ""
        estimates = (
            replace(estimate_cell(each[key], percent=True), link=link)
            for key in ("overlap", "among_markers")
        )
        items = replace(count_cell(marked, link), detail=f"of {each['n_items']:,}")
        rows.append([Cell(question.label), *estimates, items])
    return Table(
        "overlap",
        "Overlap of the marked text",
        ["Question", "Among all raters", "Among those who marked", "Items with a mark"],
        rows,
        "The chance that a character which one rater marked was marked by another too, as a mean "
        "over items, with its 95% interval. It is not corrected for chance.",
    )


def _prevalence(splits: Splits, criterion: Criterion, shares: Sequence[Figures]) -> Cell:
    """Of ticks, or of a question's commonest answer."""
    if not shares:
        return Cell("–")
    shown = shares[1] if criterion.row else max(shares, key=lambda share: share["n"])
    detail = f"{shown['n']:,} ticked" if criterion.row else f"“{shown['label']}”"
    cell = number_cell(shown["share"], percent=True, detail=detail)
    return replace(cell, link=splits.link(show=f"given:{criterion.name}") if shown["n"] else "")
