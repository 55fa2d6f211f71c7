"""The report “Exclusions”: who was recruited and retained, and what leaving people out changed."""

from collections import Counter
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Any

from django.db.models import Count, QuerySet

from agreement import Ratings
from agreement.comparison import compare, holm
from annotation import screening
from annotation.models import Label, Participant
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_outcome, same_scale, with_outcomes
from reports.differences import Difference, difference_blocks
from reports.document import Block, Document, Empty, Text
from reports.measuring import describe
from reports.sources import Source
from reports.table import Cell, Table, count_cell
from reports.tables import side_by_side
from reports.wording import LEADING, listed

Ending = Participant.Ending
FINISHED = (Ending.COMPLETED, Ending.NOTHING_LEFT, Ending.STUDY_CLOSED)
VIEWS = ("retained", "everyone")
STAGES = {
    "recruited": "Recruited",
    "failed_comprehension": "Failed the comprehension check",
    "unfinished": "Left or still at work",
    "finished": "Finished",
}


@dataclass(eq=False)
class Everyone(Source):
    """An arm with its excluded participants put back in."""

    def counted(self) -> QuerySet[Label]:
        return self.label_set.labels.filter(self.study.admits("rater"), status=Label.Status.COUNTED)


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
    counts = {words: [flow[key] for flow in flows] for key, words in STAGES.items()}
    for reason in sorted({reason for flow in flows for reason in flow["excluded"]}):
        counts[f"Excluded: {reason}"] = [flow["excluded"].get(reason, 0) for flow in flows]
    counts["Retained"] = [flow["retained"] for flow in flows]
    return [[Cell(words), *map(count_cell, row)] for words, row in counts.items()]


def _results(ask: Ask, arms: list[Source]) -> tuple[list[Block], dict[str, Any]]:
    name, arms = choose_outcome(ask, arms)
    ratings: dict[tuple[str, str], Ratings] = {}
    groups: list[dict[str, Any]] = []
    for arm in arms:
        everyone = Everyone(*(getattr(arm, field.name) for field in fields(arm)))
        for view, source in zip(VIEWS, (arm, everyone), strict=True):
            labels = ask.labels(source)
            ratings[arm.name, view] = labels.column(name).ratings(arm.outcomes[name])
            groups.append(describe(source, labels, name) | {"view": view})
    title = "Agreement with and without the exclusions"
    points = [Point.of(g["view"], g["coefficients"][LEADING], g["name"]) for g in groups]
    help_ = (
        "“Everyone” adds the excluded participants' labels to those of the people who replaced "
        "them. The answers of those who withdrew are deleted, and are in neither."
    )
    chart = Intervals(points, "Krippendorff's α and 95% interval")
    headings = [f"{group['name']}, {group['view']}" for group in groups]
    blocks: list[Block] = [
        Plot("exclusions-plot", title, chart, help_),
        side_by_side("exclusions", title, headings, groups),
    ]
    pairs = [
        (a.name, b.name, a.outcomes[name].level)
        for a, b in combinations(arms, 2)
        if same_scale(a.outcomes[name], b.outcomes[name])
    ]
    differences = []
    for view in VIEWS if pairs else ():
        tests = holm([compare(ratings[a, view], ratings[b, view], LEADING, s) for a, b, s in pairs])
        found = [Difference(a, b, test) for (a, b, _), test in zip(pairs, tests, strict=True)]
        differences += [each.as_dict() | {"view": view} for each in found]
        verdict, *_, table = difference_blocks(view, found, LEADING, arms[0].outcomes[name].label)
        assert isinstance(verdict, Text)
        blocks += [Text(f"Between the arms: {view}", "heading"), Text(verdict.text), table]
    return blocks, {"outcome": name, "groups": groups, "differences": differences}
