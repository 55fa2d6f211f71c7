"""What a side's rubric costs: people who drop out, and time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count, QuerySet

from annotation import roster
from annotation.models import Participant
from reports.columns import Labels
from reports.document import Block, Text
from reports.measuring import timing
from reports.sources import Source
from reports.table import Cell, Table, count_cell, number_cell
from reports.wording import Figures, listed, number

Ending = Participant.Ending

FATES = {
    "finished": "Finished",
    "at_work": "Still at work",
    "dropped_out": "Dropped out",
    "screened_out": "Screened out",
    "excluded": "Excluded",
}
BY_ENDING: dict[str, str] = {
    Ending.WITHDREW: "dropped_out",
    Ending.LEFT: "dropped_out",
    Ending.FAILED_COMPREHENSION: "screened_out",
    Ending.FAILED_ATTENTION: "screened_out",
}


def cost_of(side: Source, labels: Labels) -> dict[str, Any]:
    """Of all its labels. Only an arm has people who joined."""
    fates = Counter(dict.fromkeys(FATES, 0))
    people: QuerySet[Any] = roster.participants(side.study).filter(arm__label_set=side.label_set)
    people = people.filter(side.study.admits("rater"))
    for standing, ending, n in (
        people.order_by().values_list("standing", "ending").annotate(Count("pk"))
    ):
        fates[BY_ENDING.get(ending, standing)] += n
    joined = {"joined": fates.total(), **fates} if fates.total() else None
    return {"name": side.name, "people": joined, "seconds": timing(labels.seconds)}


def cost_blocks(sides: Sequence[Figures]) -> Iterator[Block]:
    timed = [side for side in sides if side["seconds"]]
    joined = [side for side in sides if side["people"]]
    rows, sentences = [], []
    if timed:
        times = (f"{number(s['seconds']['median'], 1)} s in “{s['name']}”" for s in timed)
        sentences.append(f"An item took a median of {listed(times)}.")
        for title, key, unit in [
            ("Median seconds an item", "median", 1),
            ("Hours in all", "total", 3600),
        ]:
            values = (s["seconds"] and s["seconds"][key] / unit for s in sides)
            rows.append([Cell(title), *(number_cell(value, 1) for value in values)])
    if joined:
        gone = (
            f"{s['people']['dropped_out']:,} of {s['people']['joined']:,} in “{s['name']}”"
            for s in joined
        )
        sentences.append(f"Drop-out was {listed(gone)}.")
        for key, title in ({"joined": "Joined"} | FATES).items():
            rows.append([Cell(title), *(_people(side["people"], key) for side in sides)])
    if rows:
        yield Text("Time and drop-out", "heading")
        yield Text(" ".join(sentences))
        help = (
            "Where more people leave one arm, those who stay in it are no longer a random sample."
        )
        columns = ["Measure", *(side["name"] for side in sides)]
        yield Table("costs", "Time and people, by side", columns, rows, help if joined else "")


def _people(people: Figures | None, key: str) -> Cell:
    if people is None:
        return Cell("–")
    cell = count_cell(people[key])
    cell.detail = f"{people[key] / people['joined']:.0%}" if key != "joined" and people[key] else ""
    return cell
