"""What the agreement page shows of a report, for one outcome."""

from typing import Any

from reports import plots, tables, wording
from reports.wording import Figures


def lay_out(figures: Figures, outcome_name: str) -> dict[str, Any]:
    """The main outcome stands in for a name that the report lacks."""
    sources = [*figures["arms"], *figures["others"]]
    page: dict[str, Any] = {
        "sources": [source | {"set_aside": wording.set_aside(source)} for source in sources],
        "has_labels": any(source["n_labels"] or source["set_aside"] for source in sources),
        "has_people": any(arm["n_labels"] for arm in figures["arms"]),
        "n_raters": sum(arm["n_raters"] for arm in figures["arms"]),
        "n_simulated": sum(arm["n_simulated"] for arm in figures["arms"]),
        "outcomes": figures["outcomes"],
    }
    outcomes = {outcome["name"]: outcome for outcome in figures["outcomes"]}
    if outcome := outcomes.get(outcome_name) or outcomes.get(figures["main_outcome"]):
        page |= {
            "outcome": outcome,
            "lead": wording.lead(outcome),
            "plot": plots.arms_plot(outcome),
            "table": tables.arms_table(outcome),
            "comparisons": [_comparison(each) for each in outcome["comparisons"]],
        }
    return page


def _comparison(comparison: dict[str, Any]) -> dict[str, Any]:
    if comparison["reason"]:
        return comparison
    return comparison | {
        "lead": wording.comparison_lead(comparison),
        "tables": [tables.comparison_table(comparison), tables.comparison_prevalence(comparison)],
    }
