"""The report “Exclusions”: who was recruited and retained, and what leaving people out changed."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from itertools import combinations
from typing import Any

from django.db.models import Count, QuerySet

from agreement import Ratings
from agreement.comparison import compare, holm
from annotation import screening
from annotation.models import Label, Participant
from reports import tables
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_outcome, same_scale, with_outcomes
from reports.document import Block, Document, Empty, Text
from reports.measuring import measure, prevalence
from reports.sources import Source
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import count, listed

Ending = Participant.Ending
FINISHED = (Ending.COMPLETED, Ending.NOTHING_LEFT, Ending.STUDY_CLOSED)
VIEWS = ("retained", "everyone")
ALPHA = "krippendorff_alpha"


@dataclass(eq=False)
class Everyone(Source):
    """An arm with its excluded participants put back in."""

    def counted(self) -> QuerySet[Label]:
        labels = self.label_set.labels.filter(status=Label.Status.COUNTED)
        return labels if self.study.is_demo else labels.filter(rater__simulated=False)


def build(ask: Ask) -> Document:
    arms = [source for source in ask.sources if source.is_arm]
    flows = [_flow(arm) for arm in arms]
    if not any(flow["recruited"] for flow in flows):
        text = "This page will count who was recruited and retained, and what exclusions change."
        return Document([Empty("Nobody has joined yet", text)])
    kept = (f"{f['retained']:,} of {f['recruited']:,} in “{f['arm']}”" for f in flows)
    rules = screening.describe_rules(ask.study.quality_plan.exclude_when).values()
    blocks: list[Block] = [Text(f"Participants retained: {listed(kept)}.", "lead")]
    data: dict[str, Any] = {"rules": list(rules), "arms": flows}
    results: list[Block] = []
    if labelled := with_outcomes(arms):
        results, data["results"] = _results(ask, labelled)
    help_ = "Retained people have labels that count, whether or not they finished. " + (
        f"The rules, set before launch: {'; '.join(rules)}." if rules else "No rules were set."
    )
    columns = ["", *(arm.name for arm in arms)]
    people = Table("participants", "Participants", columns, _flow_rows(flows), help_)
    return Document([*blocks, *results[:1], people, *results[1:]], data)


def _flow(arm: Source) -> dict[str, Any]:
    raters = arm.label_set.raters
    endings = dict(raters.values_list("participant__ending").annotate(Count("pk")))
    worked = raters.filter(participant__tasks_done__gt=0)
    reasons = raters.filter(excluded=True).values_list("exclusion_reason", flat=True)
    return {
        "arm": arm.name,
        "recruited": sum(endings.values()),
        "finished": worked.filter(participant__ending__in=FINISHED).count(),
        "unfinished": endings.get("", 0) + endings.get(Ending.LEFT, 0),
        "failed_comprehension": endings.get(Ending.FAILED_COMPREHENSION, 0),
        "excluded": dict(Counter(reason or "No reason given" for reason in reasons)),
        "retained": worked.filter(excluded=False).count(),
    }


def _flow_rows(flows: list[dict[str, Any]]) -> list[list[Cell]]:
    reasons = sorted({reason for flow in flows for reason in flow["excluded"]})
    return [
        tables.count_row("Recruited", flows, "recruited"),
        tables.count_row("Failed the comprehension check", flows, "failed_comprehension"),
        tables.count_row("Left or still at work", flows, "unfinished"),
        tables.count_row("Finished", flows, "finished"),
        *(
            [
                Cell(f"Excluded: {reason}"),
                *(count_cell(f["excluded"].get(reason, 0)) for f in flows),
            ]
            for reason in reasons
        ),
        tables.count_row("Retained", flows, "retained"),
    ]


def _results(ask: Ask, arms: list[Source]) -> tuple[list[Block], dict[str, Any]]:
    name, arms = choose_outcome(ask, arms)
    ratings: dict[tuple[str, str], Ratings] = {}
    groups = []
    for arm in arms:
        outcome = arm.outcomes[name]
        for view, source in zip(VIEWS, (arm, Everyone(**_fields(arm))), strict=True):
            ratings[arm.name, view] = found = ask.labels(source).column(name).ratings(outcome)
            about = {"arm": arm.name, "view": view, "prevalence": prevalence(found, outcome)}
            groups.append(measure(found, outcome) | about)
    points = [Point.of(g["view"].capitalize(), g["coefficients"][ALPHA], g["arm"]) for g in groups]
    rows = [
        tables.count_row("Labels", groups, "n_labels"),
        *tables.coefficient_rows(groups),
        *tables.prevalence_rows([group["prevalence"] for group in groups]),
    ]
    title = "Agreement with and without the exclusions"
    help_ = (
        "“Everyone” adds the excluded participants' labels to those of the people who replaced "
        "them. The answers of those who withdrew are deleted, and are in neither."
    )
    blocks: list[Block] = [
        Plot("exclusions-plot", title, Intervals(points, "Krippendorff's α and 95% interval")),
        Table(
            "exclusions", title, ["", *(f"{g['arm']}, {g['view']}" for g in groups)], rows, help_
        ),
    ]
    pairs = [
        (a, b) for a, b in combinations(arms, 2) if same_scale(*(s.outcomes[name] for s in (a, b)))
    ]
    differences = []
    for view in VIEWS if pairs else ():
        tests = [
            compare(ratings[a.name, view], ratings[b.name, view], ALPHA, a.outcomes[name].level)
            for a, b in pairs
        ]
        for (a, b), test in zip(pairs, holm(tests), strict=True):
            differences.append(test.as_dict() | {"arms": f"{a.name} − {b.name}", "view": view})
    if differences:
        blocks.append(_difference_table(differences, len(pairs)))
    return blocks, {"outcome": name, "groups": groups, "differences": differences}


def _difference_table(differences: list[dict[str, Any]], n_pairs: int) -> Table:
    rows = [
        [
            Cell(f"{each['arms']}, {each['view']}"),
            replace(estimate_cell(each | {"value": each["difference"]}), reason=each["reason"]),
            _p_cell(each["p"] if each["p_adjusted"] is None else each["p_adjusted"]),
        ]
        for each in differences
    ]
    help_ = f"Corrected by Holm's method over {count(n_pairs, 'pair')}." if n_pairs > 1 else ""
    return Table("differences", "The difference in α", ["Arms", "Difference", "p"], rows, help_)


def _p_cell(p: float | None) -> Cell:
    return Cell("< 0.001", value=p) if p is not None and p < 0.001 else number_cell(p)


def _fields(source: Source) -> dict[str, Any]:
    return {field.name: getattr(source, field.name) for field in fields(source)}
