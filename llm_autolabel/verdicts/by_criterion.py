"""A model beside the people on each criterion that their rubrics share."""

from collections.abc import Sequence
from typing import Any

from llm_autolabel.verdicts.beside import beside
from llm_autolabel.verdicts.judged import Judged
from reports.against_people import on_items_of
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import same_scale
from reports.diagnosis.criterion import Criterion, criteria_of
from reports.diagnosis.sheets import with_answers
from reports.document import Block, Text
from reports.sources import Source
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import Figures

SIDES = {"with_one": "The model with them", "among_people": "Among the people"}


def criterion_blocks(
    ask: Ask, pairs: Sequence[tuple[Judged, Source]], key: str
) -> tuple[list[Block], list[dict[str, Any]]]:
    answering = with_answers(ask)
    usable = {
        f"{model.source.key}-{people.key}": (model, people, criteria)
        for model, people in pairs
        if model.source in answering and people in answering
        if (criteria := _in_common(model.source, people))
        if [mine.name for mine, _ in criteria] != [model.outcome]
    }
    if not usable:
        return [], []
    options = {k: f"{model.name} and {people.name}" for k, (model, people, _) in usable.items()}
    model, people, criteria = usable[ask.one("criteria", "By criterion", options)]
    own, others = model.first("answers"), ask.labels(people, "answers")
    found: list[dict[str, Any]] = []
    for mine, theirs in criteria:
        voice = own.derive(mine.value)
        column = on_items_of(voice, others.derive(theirs.value))
        sides = (on_items_of(column, voice), column) if mine.row and len(column) else ()
        names = {"model": model.name, "against": people.name, "criterion": theirs.name}
        ticked = {"label": theirs.label, "ticked": [float(side.value.mean()) for side in sides]}
        found.append(names | ticked | beside(voice, column, theirs.outcome, key))

    measure = " or ".join(dict.fromkeys(each["with_one"]["name"] for each in found))
    title, percent = f"{measure}: “{model.name}” and “{people.name}”", key == "percent"
    points = [
        Point.of(words, each[side], each["label"])
        for each in found
        for side, words in SIDES.items()
        if each[side] and each["with_one"]["value"] is not None
    ]
    chart = Intervals(points, "Estimate and 95% interval", percent=percent)
    columns = ["Criterion", "Items", *SIDES.values(), "The model ticks", "People tick"]
    help = "A criterion counts on the items where the model and the people were both asked it."
    blocks: list[Block] = [
        Text("By criterion", "heading"),
        *([Plot("criteria-plot", title, chart)] if points else []),
        Table("criteria", title, columns, [_row(each, percent) for each in found], help),
    ]
    return blocks, found


def _in_common(model: Source, people: Source) -> list[tuple[Criterion, Criterion]]:
    assert model.rubric is not None
    assert people.rubric is not None
    theirs = {criterion.name: criterion for criterion in criteria_of(people.rubric)}
    return [
        (mine, theirs[mine.name])
        for mine in criteria_of(model.rubric)
        if mine.name in theirs and same_scale(mine.outcome, theirs[mine.name].outcome)
    ]


def _row(each: Figures, percent: bool) -> list[Cell]:
    return [
        Cell(each["label"]),
        count_cell(each["n_items"]),
        *(estimate_cell(each[s], percent=percent) if each[s] else Cell("–") for s in SIDES),
        *(number_cell(share, percent=True) for share in each["ticked"] or (None, None)),
    ]
