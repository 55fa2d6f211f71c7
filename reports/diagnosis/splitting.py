"""The report “Which criterion splits people”."""

from typing import Any

from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.diagnosis import split_tables
from reports.diagnosis.contested import NOTHING_YET, cards, groups_with_answers
from reports.diagnosis.criterion import Criterion
from reports.diagnosis.sheets import choose_label
from reports.diagnosis.splits import Splits
from reports.document import Block, Document, Text
from reports.listing import items_table, keys_of
from reports.wording import LEADING, Figures, count, listed, number, span, with_interval

N_CARDS, MOST_PLOTTED, RARE = 3, 30, 0.05


def build(ask: Ask) -> Document:
    if not (sources := groups_with_answers(ask)):
        return Document([NOTHING_YET])
    source, _, outcome = choose_label(ask, sources)
    splits = Splits(ask, source, outcome)
    agreement = [splits.agreement_on(criterion) for criterion in splits.criteria]
    if not any(each["n_shared_items"] for each in agreement):
        return Document([NOTHING_YET])
    data: dict[str, Any] = {
        "set": source.name,
        "outcome": outcome.name,
        "criteria": agreement,
        "disagreements": _disagreements(splits),
        "spans": [splits.overlap_on(question) for question in splits.marked],
        "contested_items": keys_of(ask.study, splits.contested),
    }
    lead = f"{_main_cause(splits, data['disagreements'])} {_weakest(splits, agreement)}"
    blocks: list[Block] = [Text(lead.strip(), "lead")]
    if splits.contested and len(splits.behind) > 1:
        blocks += _causes(splits, data["disagreements"])
    blocks += _agreement(splits, agreement)
    if splits.marked:
        blocks.append(split_tables.overlap(splits, data["spans"]))
    if splits.contested:
        blocks += _contested(splits)
    return Document(blocks, data)


def _disagreements(splits: Splits) -> dict[str, Any]:
    found = splits.causes
    each = [
        {"criterion": criterion.name, "label": criterion.label}
        | splits.amount(caused)
        | {"n_pairs_alone": int(alone.sum())}
        for criterion, caused, alone in zip(splits.behind, found.caused, found.alone, strict=False)
    ]
    return {
        "n_pairs": int(found.disagreeing.sum()),
        "n_items": len(splits.contested),
        "n_shared_items": splits.final.n_shared_items,
        "causes": sorted(each, key=lambda cause: -(cause["share"]["value"] or 0)),
        "several": splits.amount(found.several),
    }


def _main_cause(splits: Splits, found: Figures) -> str:
    label, shared = splits.outcome.label, count(found["n_shared_items"], "shared item")
    if not found["n_items"]:
        return f"Nobody disagrees on “{label}”, over {shared}."
    text = f"Raters disagree on “{label}” on {found['n_items']:,} of {shared}."
    if len(splits.behind) == 1:
        only = splits.behind[0]
        direct = only.name == splits.outcome.name
        return text if direct else f"{text} It follows from “{only.label}” alone."
    share = found["causes"][0]["share"]
    if not share["value"]:
        return f"{text} No criterion causes any of that by itself."
    first = [f"“{c['label']}”" for c in found["causes"] if c["share"]["value"] == share["value"]]
    amount = number(share["value"], percent=True)
    if len(first) > 1:
        return f"{text} {listed(first)} each cause {amount} of the disagreements."
    if share["low"] is not None:
        amount += f" (95% interval {span(share['low'], share['high'], percent=True)})"
    return f"{text} {first[0]} causes the largest share of the disagreements, {amount}."


def _weakest(splits: Splits, agreement: list[dict[str, Any]]) -> str:
    """A rare row's α is too unsteady to lead with."""
    pairs = zip(splits.criteria, agreement, strict=True)
    split = [(criterion, each) for criterion, each in pairs if each["n_split_items"]]
    common = [
        (criterion, each)
        for criterion, each in split
        if each["coefficients"][LEADING]["low"] is not None and not _is_rare(criterion, each)
    ]
    if not common:
        return ""
    criterion, each = min(common, key=lambda pair: pair[1]["coefficients"][LEADING]["value"])
    amount = with_interval(each["coefficients"][LEADING])
    if len(splits.criteria) == 1:
        return f"Krippendorff's α on “{criterion.label}” is {amount}."
    start = "Agreement" if common == split else "Rare answers aside, agreement"
    return f"{start} is lowest on “{criterion.label}”, where α is {amount}."


def _is_rare(criterion: Criterion, figures: Figures) -> bool:
    shares = figures["prevalence"]
    return bool(criterion.row and shares and 0 < shares[1]["share"] < RARE)


def _causes(splits: Splits, found: Figures) -> list[Block]:
    causes = [cause for cause in found["causes"][:MOST_PLOTTED] if cause["n_pairs"]]
    points = [Point.of(cause["label"], cause["share"]) for cause in causes]
    points.append(Point.of(split_tables.SEVERAL, found["several"]["share"]))
    chart = Intervals(points, "Share of disagreements, with 95% interval", (0, 0), percent=True)
    help = (
        "A criterion causes a disagreement between two raters if giving one of them the other's "
        "answer on it, and nothing else, makes their labels equal. Two criteria can each do that, "
        "so the shares may add up to more than 100%."
    )
    title = f"Causes of disagreement on “{splits.outcome.label}”"
    return [Plot("causes-plot", title, chart, help), split_tables.causes(splits, found)]


def _agreement(splits: Splits, agreement: list[dict[str, Any]]) -> list[Block]:
    pairs = list(zip(splits.criteria, agreement, strict=True))
    points = [Point.of(criterion.label, each["coefficients"][LEADING]) for criterion, each in pairs]
    points.sort(key=lambda point: 2 if point.value is None else point.value)
    chart = Intervals(points[:MOST_PLOTTED], "Krippendorff's α, with 95% interval")
    bare = any(point.value is not None and point.low is None for point in chart.points)
    help = "A dot without a line rests on too few answers for an interval." if bare else ""
    blocks: list[Block] = [Plot("criteria-plot", "Agreement, lowest first", chart, help)]
    if rare := [f"“{criterion.label}”" for criterion, each in pairs if _is_rare(criterion, each)]:
        text = (
            f"Under {RARE:.0%} of the answers tick {listed(rare)}. On so rare a row, percent "
            "agreement and AC1 are high whatever people do, and α rests on few items."
        )
        blocks.append(Text(text, "notice"))
    return [*blocks, split_tables.agreement(splits, agreement)]


def _contested(splits: Splits) -> list[Block]:
    items, outcome = splits.contested, splits.outcome
    columns = {outcome.label: (splits.final, outcome)}
    table = items_table(splits.ask.study, "contested", "Contested items", items, columns)
    table.folded = True
    return [
        cards(splits, items[:N_CARDS], "The most contested items"),
        Text("", link=(f"See all {count(len(items), 'contested item')}", splits.link())),
        table,
    ]
