"""The report “Groups”: agreement and label rates by the raters' demographics."""

from collections.abc import Iterator, Sequence

import numpy as np

from recruitment.grouping import SMALLEST, Groups, shown_groups
from recruitment.models import Submission
from reports import tables
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_outcome, with_outcomes
from reports.document import Block, Document, Empty, Text
from reports.measuring import describe
from reports.sources import Source
from reports.wording import LEADING, Figures, listed, number

NOTHING = Empty(
    "No groups to show yet",
    "Import Prolific's demographic export on the study's Prolific tab. Agreement and label rates "
    "then appear here for each group of the people whose labels count.",
)
HIDDEN = (
    f"A group is hidden where it has fewer than {SMALLEST} raters in its arm, or where subtracting "
    "it from the arm or from another group would leave so few."
)


def build(ask: Ask) -> Document:
    imported = Submission.objects.filter(listing__study=ask.study).exclude(demographics={})
    answers = dict(imported.values_list("participant__rater", "demographics"))
    arms = with_outcomes(source for source in ask.sources if source.is_arm)
    if not arms or not answers:
        return Document([NOTHING])
    outcome, arms = choose_outcome(ask, arms)
    shown = {}
    for arm in arms:
        raters = np.unique(ask.labels(arm).rater).tolist()
        shown[arm] = shown_groups({rater: answers.get(rater, {}) for rater in raters})
    columns = sorted({column for each in shown.values() for column in each})
    if not columns:
        return Document([NOTHING])
    richest = max(columns, key=lambda c: sum(len(each.get(c, ())) for each in shown.values()))
    column = ask.one("by", "Group by", {column: column for column in columns}, richest)
    figures = {arm.name: _measure(ask, arm, outcome, shown[arm].get(column, {})) for arm in arms}
    data = {"outcome": outcome, "by": column, "arms": figures}
    if not any(figures.values()):
        return Document([Empty(f"Every group by “{column}” is too small to show", HIDDEN)], data)
    return Document(list(_blocks(arms[0].outcomes[outcome].label, column, figures)), data)


def _measure(ask: Ask, arm: Source, outcome: str, groups: Groups) -> list[Figures]:
    labels = ask.labels(arm)
    return [
        describe(arm, labels.where(np.isin(labels.rater, list(raters))), outcome) | {"name": name}
        for name, raters in sorted(groups.items())
    ]


def _blocks(label: str, column: str, figures: dict[str, list[Figures]]) -> Iterator[Block]:
    parts = [f"{_in_words(groups)} in “{arm}”" for arm, groups in figures.items() if groups]
    subject = f"Agreement on “{label}” (Krippendorff's α) within each group by “{column}”"
    yield Text(f"{subject} is {listed(parts)}.", "lead")
    points = [
        Point.of(group["name"], group["coefficients"][LEADING], arm)
        for arm, groups in figures.items()
        for group in groups
    ]
    help = (
        "Only items that two of a group's raters labelled count, and groups saw different items. "
        "The intervals hold for these raters only, so a gap does not show that the groups differ."
    )
    chart = Intervals(points, "Krippendorff's α and 95% interval")
    yield Plot("groups", f"Agreement by “{column}”", chart, help)
    for index, (arm, groups) in enumerate(figures.items(), 1):
        if groups:
            names = [group["name"] for group in groups]
            yield tables.side_by_side(f"arm-{index}", f"“{arm}” by “{column}”", names, groups)
    yield Text(HIDDEN, "help")


def _in_words(groups: Sequence[Figures]) -> str:
    alphas = ((group["coefficients"][LEADING]["value"], group["name"]) for group in groups)
    known = [
        f"{number(a, 2)} (“{name}”)" for a, name in sorted(a for a in alphas if a[0] is not None)
    ]
    return f"from {known[0]} to {known[-1]}" if known[1:] else "".join(known) or "undefined"
