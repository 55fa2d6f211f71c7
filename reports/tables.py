"""A report's figures as tables of text, which know nothing of HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reports.wording import Figures, count, number, span

COEFFICIENTS = ("percent", "cohen_kappa", "fleiss_kappa", "gwet_ac1", "krippendorff_alpha")


class Cell(NamedTuple):
    """`detail` goes under the text. `reason` says why something is missing."""

    text: str
    detail: str = ""
    reason: str | None = None


Row = tuple[str, list[Cell]]


@dataclass(frozen=True)
class Table:
    columns: list[Cell]
    rows: list[Row]

    @property
    def notes(self) -> list[str]:
        """Each reason once, with the columns that it concerns."""
        concerned: dict[str, dict[str, None]] = {}
        for _, cells in self.rows:
            for column, cell in zip(self.columns, cells, strict=True):
                if cell.reason:
                    concerned.setdefault(cell.reason, {})[column.text] = None
        return [f"{', '.join(columns)}: {reason}" for reason, columns in concerned.items()]


def arms_table(outcome: Figures) -> Table:
    arms = outcome["arms"]
    counts = {
        "n_raters": "Raters",
        "n_labels": "Labels",
        "n_items": "Items",
        "n_shared_items": "Items with two labels or more",
    }
    if any(arm["n_unanswered"] for arm in arms):
        counts["n_unanswered"] = "Not asked, or left blank"
    rows = _coefficient_rows(arms) + _prevalence_rows([arm["prevalence"] for arm in arms])
    rows += [(title, [Cell(f"{arm[key]:,}") for arm in arms]) for key, title in counts.items()]
    return Table([Cell(arm["arm"]) for arm in arms], rows)


def comparison_table(comparison: Figures) -> Table:
    shared = count(comparison["n_shared_items"], "item")
    decided = count(comparison["n_items"] - comparison["n_tied"], "item")
    columns = {
        "with_majority": Cell(
            "With the majority", f"{decided}; {comparison['n_tied']:,} tied left out"
        ),
        "with_one_person": Cell("With one person", shared),
        "among_people": Cell("Among the people", shared),
    }
    return Table(list(columns.values()), _coefficient_rows([comparison[key] for key in columns]))


def comparison_prevalence(comparison: Figures) -> Table:
    items = count(comparison["n_items"], "item")
    rows = _prevalence_rows([comparison["prevalence"], comparison["people_prevalence"]])
    return Table([Cell(comparison["kind"].capitalize(), items), Cell("People", items)], rows)


def coefficient_name(groups: Sequence[Figures], key: str) -> str:
    return " or ".join(dict.fromkeys(group["coefficients"][key]["name"] for group in groups))


def _coefficient_rows(groups: Sequence[Figures]) -> list[Row]:
    return [
        (coefficient_name(groups, key), [_coefficient(group, key) for group in groups])
        for key in COEFFICIENTS
    ]


def _coefficient(group: Figures, key: str) -> Cell:
    if key == "cohen_kappa" and (pairs := group.get("pairs")):
        return _mean_of_pairs(pairs)
    estimate, percent = group["coefficients"][key], key == "percent"
    if estimate["value"] is None:
        return Cell("Undefined", reason=estimate["reason"])
    value = number(estimate["value"], percent=percent)
    if estimate["low"] is None:
        return Cell(value, "no interval", estimate["reason"])
    return Cell(value, span(estimate["low"], estimate["high"], percent=percent))


def _mean_of_pairs(pairs: Figures) -> Cell:
    if pairs["mean"] is None:
        return Cell("Undefined", reason=pairs["reason"])
    detail = (
        f"mean of {count(pairs['n_defined'], 'pair')}, range {span(pairs['min'], pairs['max'])}"
    )
    if undefined := pairs["n_pairs"] - pairs["n_defined"]:
        detail += f"; undefined for {undefined:,} more"
    return Cell(number(pairs["mean"]), detail)


def _prevalence_rows(groups: Sequence[Figures]) -> list[Row]:
    shares = [{share["value"]: share for share in group["shares"]} for group in groups]
    labels = {value: share["label"] for group in shares for value, share in group.items()}
    rows = [
        (f"Share of “{label}”", [_share(group.get(value)) for group in shares])
        for value, label in labels.items()
    ]
    means = [group["mean"] for group in groups]
    if any(mean is not None for mean in means):
        rows.append(("Mean", [Cell("–" if mean is None else number(mean)) for mean in means]))
    return rows


def _share(share: Figures | None) -> Cell:
    return Cell(number(share["share"], percent=True) if share else "–")
