"""Models, imports and gold sets against the people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from reports import tables
from reports.against_people import against_people, voice_name, voice_of
from reports.ask import Ask
from reports.choosing import OTHER_VALUES, same_values
from reports.confusing import Facing
from reports.document import Block, Text
from reports.sources import Kind, Source
from reports.table import Cell, Table, count_cell, estimate_cell
from reports.wording import LEADING, Figures, count, with_interval
from tabular.errors import InputError

VIEWS = {
    "with_one_person": "With one person",
    "among_people": "Among the people",
    "with_majority": "With the majority",
}
# A set is measured against those that rank before it.
RANKS = {Kind.PEOPLE: 0, Kind.GOLD: 2, Kind.IMPORT: 3, Kind.MODEL: 4}


@dataclass(frozen=True)
class Between:
    facing: Facing
    figures: dict[str, Any]


def measure_between(ask: Ask, chosen: Sequence[Source], name: str) -> list[Between]:
    """Each set against each group and gold set before it or, with none of those, the first set."""

    def rank(source: Source) -> int:
        return 1 if source.is_group and not source.is_arm else RANKS[Kind(source.kind)]

    voice = cache(lambda source: voice_of(ask, source, name))
    first, *rest = sorted(chosen, key=rank)
    found = []
    for source in rest:
        before = [each for each in chosen if rank(each) < min(rank(source), RANKS[Kind.IMPORT])]
        for people in before or ([] if source.is_group else [first]):
            outcome = people.outcomes[name]
            figures: dict[str, Any] = {"reason": OTHER_VALUES}
            try:
                if same_values(source.outcomes[name], outcome):
                    theirs = ask.labels(people).column(name)
                    theirs = theirs if people.is_group else voice(people)
                    figures = against_people(voice(source), theirs, outcome)
            except InputError as error:  # a column came in under a rubric that has changed since
                figures = {"reason": str(error)}
            names = {"name": voice_name(source), "kind": source.kind, "against": people.name}
            found.append(Between(Facing(ask, name, source, people), names | figures))
    return found


def between_blocks(comparisons: Sequence[Between], *, leading: bool) -> Iterator[Block]:
    if not comparisons:
        return
    yield (
        Text(_lead(comparisons[0].figures), "lead") if leading else Text("Between sets", "heading")
    )
    help = (
        "Set “With one person” beside “Among the people”, which are on the same items. Agreement "
        "with a majority flatters: it is steadier than any one person, and its ties, which are "
        "left out, are the hardest items."
    )
    if any(Kind.GOLD in (each.facing.source.kind, each.facing.theirs.kind) for each in comparisons):
        help += " A gold set agrees with the people whose votes made it for that reason alone."
    columns = ["Label set", "Against", "Items", *VIEWS.values()]
    rows = [_row(each.figures) for each in comparisons]
    yield Table("between", "Krippendorff's α against the people", columns, rows, help, n_text=2)
    yield from (_in_full(each) for each in comparisons if not each.figures["reason"])


def _lead(figures: Figures) -> str:
    subject = f"Agreement between “{figures['name']}” and “{figures['against']}”"
    if figures["reason"]:
        return f"{subject} is undefined. {figures['reason']}"
    alpha = with_interval(figures["with_majority"]["coefficients"][LEADING])
    return f"{subject} (Krippendorff's α) is {alpha}, on {count(figures['n_items'], 'item')}."


def _row(figures: Figures) -> list[Cell]:
    names = [Cell(figures["name"]), Cell(figures["against"])]
    if figures["reason"]:
        return [*names, Cell("–"), *(Cell("Undefined", reason=figures["reason"]) for _ in VIEWS)]
    cells = (
        estimate_cell(figures[view]["coefficients"][LEADING])
        if view in _views(figures)
        else Cell("–")
        for view in VIEWS
    )
    return [*names, count_cell(figures["n_items"]), *cells]


def _views(figures: Figures) -> list[str]:
    return list(VIEWS) if figures["n_shared_items"] else ["with_majority"]


def _in_full(comparison: Between) -> Table:
    figures, views = comparison.figures, _views(comparison.figures)
    shared, decided = figures["n_shared_items"], figures["n_items"] - figures["n_tied"]
    rows = tables.coefficient_rows([figures[view] for view in views])
    items = (decided if view == "with_majority" else shared for view in views)
    rows.append([Cell("Items"), *map(count_cell, items)])
    shares = tables.prevalence_rows([figures["prevalence"], figures["people_prevalence"]])
    help = " ".join(
        [
            f"{count(figures['n_tied'], 'tied item')} left out of the majority.",
            *(f"{what}: {own} against {theirs}." for what, own, theirs in shares),
        ]
    )
    title = f"Every coefficient: “{figures['name']}” against “{figures['against']}”"
    columns = ["Measure", *(VIEWS[view] for view in views)]
    return Table(f"between-{comparison.facing.slug}", title, columns, rows, help, folded=True)
