"""The report “Agreement”: within each chosen label set, between them, and rater by rater."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from reports import between, tables, wording
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_outcome, choose_sets, same_scale, with_outcomes
from reports.confusing import Facing
from reports.distributions import distribution_blocks
from reports.document import Block, Document, Empty, Text
from reports.measuring import MIN_SHARED, describe
from reports.pairing import pair_blocks
from reports.reading import count_set_aside
from reports.sources import Kind, Source
from reports.table import Cell, Table, count_cell
from reports.wording import LEADING, Figures, listed, number, with_interval

PLOTTED = (LEADING, "fleiss_kappa", "gwet_ac1")
MOST_BY_DEFAULT = 8

NO_LABELS = Empty(
    "No agreement to show yet",
    "Agreement says how often raters give an item the same label, and how much of that is more "
    "than chance. It appears here once two people have labelled the same item, or once you import "
    "labels.",
)
NO_OUTCOME = Empty(
    "Nothing to compare",
    "Agreement needs an outcome: a choice, a scale or a derived value. This study's rubrics have "
    "none.",
)


def build(ask: Ask) -> Document:
    if not (sources := with_outcomes(ask.sources)):
        return Document([NO_OUTCOME if any(s.has_labels for s in ask.sources) else NO_LABELS])
    name, sources = choose_outcome(ask, sources)
    default = [source for source in sources if source.kind != Kind.GOLD] or sources
    chosen = choose_sets(ask, sources, default[:MOST_BY_DEFAULT])
    several = [source for source in chosen if source.has_several]
    groups = [describe(source, ask.labels(source), name) for source in several]
    comparisons = between.measure_between(ask, chosen, name)
    counted = [_counted(ask, source) for source in chosen]
    least = min((g["pairs"]["min_shared"] for g in groups if g["pairs"]), default=MIN_SHARED)
    pairs, pair_figures = pair_blocks(ask, chosen, name, least)

    blocks = list(_within(several, groups, name)) if groups else []
    if ask.study.labels_per_item == 1 and any(source.is_arm for source in chosen):
        text = "This study asks for one label an item. Agreement within an arm needs two or more."
        blocks.append(Text(text, "notice"))
    blocks += between.between_blocks(comparisons, leading=not groups)
    if not blocks:
        text = f"“{chosen[0].name}” is a single rater. Choose another label set to set beside it."
        blocks.append(Text(text, "lead"))
    facings = [Facing(ask, name, source) for source in several]
    facings += [each.facing for each in comparisons if not each.figures["reason"]]
    matrices = [table for n, each in enumerate(facings) if (table := each.table(folded=n > 1))]
    if matrices:
        blocks += [Text("Which labels get confused", "heading"), *matrices]
    blocks += [*pairs, *distribution_blocks(ask, chosen, name), _counted_table(counted)]
    data = {
        "outcome": name,
        "sets": groups,
        "between": [each.figures for each in comparisons],
        "pairs": pair_figures,
        "counted": counted,
    }
    return Document(blocks, data)


def _within(sources: Sequence[Source], groups: Sequence[Figures], name: str) -> Iterator[Block]:
    outcome = sources[0].outcomes[name]
    titles = [s.name if s.is_group else f"{s.name} (its repeats)" for s in sources]
    yield Text(_lead(outcome.label, titles, groups), "lead")
    if not all(same_scale(outcome, source.outcomes[name]) for source in sources):
        text = "Their rubrics give this outcome different values or levels, so these figures "
        yield Text(text + "measure different things.", "warn")
    points = [
        Point.of(title, group["coefficients"][key], tables.coefficient_name(groups, key))
        for key in PLOTTED
        if any(group["coefficients"][key]["value"] is not None for group in groups)
        for title, group in zip(titles, groups, strict=True)
    ]
    if len(groups) == 1:
        points = [replace(point, label=point.group, group="") for point in points]
    if points:
        help = "0 is chance, and 1 is perfect agreement. The intervals hold for these raters only"
        if len(groups) > 1:
            help += ", so a gap between two sets does not show that one rubric is better"
        chart = Intervals(points, "Estimate and 95% interval")
        yield Plot("coefficients", f"Agreement on “{outcome.label}”", chart, f"{help}.")
    yield from (Text(text, "notice") for text in map(_divergence, groups) if text)
    title = f"Agreement and prevalence on “{outcome.label}”"
    yield tables.side_by_side("agreement", title, titles, groups)


def _lead(label: str, titles: Sequence[str], groups: Sequence[Figures]) -> str:
    """Each set's α, with no verdict on them."""
    parts: list[str] = []
    undefined: dict[str, list[str]] = {}
    for title, group in zip(titles, groups, strict=True):
        if (alpha := group["coefficients"][LEADING])["value"] is None:
            undefined.setdefault(alpha["reason"], []).append(f"“{title}”")
        else:
            parts.append(f"{with_interval(alpha)} in “{title}”")
    levels = {group["level"] for group in groups}
    level = f", {groups[0]['level']}" if len(levels) == 1 and "nominal" not in levels else ""
    subject = f"Agreement on “{label}” (Krippendorff's α{level}) is"
    sentences = [f"{subject} {listed(parts)}."] if parts else []
    for reason, names in undefined.items():
        sentences += [f"{'It is' if sentences else subject} undefined in {listed(names)}.", reason]
    return " ".join(sentences)


def _divergence(group: Figures) -> str | None:
    """Above the nominal level, α stands in for κ, since only it is weighted as AC2 is."""
    nominal = group["level"] == "nominal"
    kappa, gwet = (
        group["coefficients"][k] for k in ("fleiss_kappa" if nominal else LEADING, "gwet_ac1")
    )
    if kappa["value"] is None or gwet["value"] is None:
        return None
    top = max(group["prevalence"]["shares"], key=lambda each: each["share"])
    if gwet["value"] - kappa["value"] < 0.1 or top["share"] < 0.6:
        return None
    short = "κ" if nominal else "α"
    return (
        f"In “{group['name']}”, {gwet['name']} is {number(gwet['value'], 2)} and {kappa['name']} "
        f"only {number(kappa['value'], 2)}, because one label dominates: {top['share']:.0%} are "
        f"“{top['label']}”. {short} puts most agreement on so common a "
        "label down to chance, and Gwet's coefficient does not. Report both, with the shares."
    )


def _counted(ask: Ask, source: Source) -> dict[str, Any]:
    labels = ask.labels(source)
    by_rater = count_set_aside(source.study, source.label_set)
    return {
        "name": source.name,
        "kind": source.kind,
        "n_labels": len(labels),
        "set_aside": dict(sum(by_rater.values(), +Counter(example=labels.n_examples))),
    }


def _counted_table(counted: Sequence[Figures]) -> Table:
    rows = [
        [Cell(each["name"]), Cell(wording.set_aside(each)), count_cell(each["n_labels"])]
        for each in counted
    ]
    help = "Checks, practice, tie-breaks, models and imported labels never enter an arm's figures."
    columns = ["Label set", "Set aside", "Counted"]
    return Table("counted", "Which labels count", columns, rows, help, n_text=2)
