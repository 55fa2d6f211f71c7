"""The report “Raters”: each against the others and themselves, and the group without them."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.urls import reverse

from agreement.influence import influence, self_agreement
from annotation.models import Label, Participant
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_coefficient, choose_outcome, choose_sets, with_outcomes
from reports.columns import Column
from reports.distributions import median_seconds
from reports.document import Block, Document, Empty, Text
from reports.reading import read_labels
from reports.sources import Source
from reports.table import Cell, Table, count_cell, number_cell
from reports.wording import LEADING, Figures, count, number, with_interval

AT_EACH_END = 8

NO_RATERS = Empty(
    "No raters to look at yet",
    "Once several people have labelled the same items, this page shows who agrees with the "
    "others, who agrees with themselves on repeats, and what agreement would be without each.",
)
CAUTION = (
    "Disagreeing is not an error: a rater may read the rubric differently, or bring a view that "
    "the others lack. Excluding people for it raises agreement by construction, and belongs in "
    "the paper if you do it."
)


def build(ask: Ask) -> Document:
    if not (sources := [s for s in with_outcomes(ask.sources) if s.has_several]):
        return Document([NO_RATERS])
    name, sources = choose_outcome(ask, sources)
    open_first = min((s.outcomes[name] for s in sources), key=lambda o: o.categories is not None)
    key = choose_coefficient(ask, open_first)
    chosen = choose_sets(ask, sources, [source for source in sources if source.is_group] or sources)
    groups = [_measure(ask, source, name, key) for source in chosen]
    blocks: list[Block] = []
    for source, group in zip(chosen, groups, strict=True):
        blocks += [Text(source.name, "heading")] if len(chosen) > 1 else []
        blocks += _blocks(source, group, source.outcomes[name].label, key == "percent")
    blocks.append(Text(CAUTION, "notice"))
    return Document(blocks, {"outcome": name, "coefficient": key, "sets": groups})


def _measure(ask: Ask, source: Source, name: str, key: str) -> dict[str, Any]:
    """Its raters come in the order of what the others gain without them."""
    labels, outcome = ask.labels(source), source.outcomes[name]
    counted = labels.column(name)
    found = influence(counted.ratings(outcome), key, outcome.level)
    # A repeat's first look may have been surplus.
    later = (source.uncounted(status) for status in (Label.Status.SURPLUS, Label.Status.REPEAT))
    looks = Column.joined(
        counted, *(read_labels(q, "values", ask.progress).column(name) for q in later)
    )
    own = self_agreement(
        looks.item,
        looks.rater,
        looks.value,
        level=outcome.level,
        categories=outcome.categories,
        clusters=looks.task,
    )
    repeats, seconds = {each.rater: each for each in own.raters}, median_seconds(labels)
    raters: list[dict[str, Any]] = [
        vars(each)
        | {
            "name": source.raters[each.rater].name,
            "n_repeated": repeats[each.rater].n_items if each.rater in repeats else 0,
            "self_percent": repeats[each.rater].percent if each.rater in repeats else None,
            "median_seconds": seconds.get(each.rater),
        }
        for each in found.raters
    ]
    raters.sort(key=lambda each: (each["change"] is None, -(each["change"] or 0), each["rater"]))
    return {
        "name": source.name,
        "overall": found.overall.as_dict(),
        "n_repeated": own.n_repeated,
        "self_agreement": {key: each.as_dict() for key, each in own.coefficients.items()},
        "raters": raters,
    }


def _blocks(source: Source, group: Figures, outcome: str, percent: bool) -> Iterator[Block]:
    overall = group["overall"]
    measured = [each for each in group["raters"] if each["change"] is not None]
    yield Text(_lead(group, measured, outcome, percent), "lead")
    if measured:
        shown, help = measured, "The line is the whole group. Right of it, the rest agree more."
        if len(measured) > 2 * AT_EACH_END:
            shown = measured[:AT_EACH_END] + measured[-AT_EACH_END:]
            help = f"The {AT_EACH_END} at each end, of {len(measured):,} raters. {help}"
        points = [Point(f"Without {each['name']}", each["without"]) for each in shown]
        whole = overall["value"]
        chart = Intervals(points, overall["name"], (whole - 0.01, whole + 0.01), whole, 3, percent)
        title = f"“{source.name}” without each rater, on “{outcome}”"
        yield Plot(f"without-{source.key}", title, chart, help)
    yield Text(_repeats(group))
    if group["raters"]:
        yield _table(source, group, outcome, percent)


def _lead(group: Figures, measured: Sequence[Figures], outcome: str, percent: bool) -> str:
    overall = group["overall"]
    subject = f"{overall['name']} on “{outcome}” in “{group['name']}” is"
    if overall["value"] is None:
        return f"{subject} undefined. {overall['reason']}"
    whole = f"{subject} {number(overall['value'], 3, percent)}"
    if not measured:
        return f"{whole}. There are too few raters to leave one out."
    if measured[0]["change"] < 0.0005:
        return f"{whole}, and leaving out any one rater would not raise it."
    most = number(measured[0]["without"], 3, percent)
    return f"{whole}. Leaving out {measured[0]['name']} would raise it most, to {most}."


def _repeats(group: Figures) -> str:
    if not group["n_repeated"]:
        return "Nobody labelled an item twice, so there is no self-agreement to show."
    same, alpha = (group["self_agreement"][key] for key in ("percent", LEADING))
    return (
        f"On {count(group['n_repeated'], 'repeated item')}, raters gave the same label again "
        f"{same['value']:.0%} of the time. Their α with themselves is {with_interval(alpha)}."
    ) + (f" {alpha['reason']}" if alpha["value"] is None else "")


def _table(source: Source, group: Figures, outcome: str, percent: bool) -> Table:
    people = Participant.objects.filter(rater__label_set=source.label_set)
    links = {
        rater: reverse("study-participant", args=[source.study.slug, pk])
        for rater, pk in people.values_list("rater", "pk")
    }

    def figure(rater: Figures, key: str, *, percent: bool = False, detail: str = "") -> Cell:
        if rater[key] is None:
            return Cell("–", reason=rater["reason"])
        return number_cell(rater[key], percent=percent, detail=detail)

    raters = group["raters"]
    columns = {
        "Rater": [Cell(r["name"], link=links.get(r["rater"], "")) for r in raters],
        "Labels": [count_cell(r["n_labels"]) for r in raters],
        "Same as the others": [figure(r, "percent", percent=True) for r in raters],
        "κ with the others": [figure(r, "kappa") for r in raters],
        "Group without them": [figure(r, "without", percent=percent) for r in raters],
        "Change": [figure(r, "change", percent=percent) for r in raters],
    }
    if group["n_repeated"]:
        columns["Same on repeats"] = [
            number_cell(r["self_percent"], percent=True, detail=f"of {r['n_repeated']:,}")
            for r in raters
        ]
    if any(r["median_seconds"] is not None for r in raters):
        columns["Median seconds"] = [number_cell(r["median_seconds"], 1) for r in raters]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    help = f"The group's figure is {group['overall']['name']}. Few labels make a rough figure."
    title = f"The raters of “{source.name}”, on “{outcome}”"
    return Table(f"raters-{source.key}", title, list(columns), rows, help)
