"""The report “Model ranking”: precision, recall and F1 on one class, and where the errors fall."""

from collections.abc import Iterator, Sequence
from typing import Any

from agreement.classification import classification
from agreement.estimate import mean_share
from llm_autolabel.verdicts.choosing import class_name, nothing_yet
from llm_autolabel.verdicts.coverage import bias_warnings, coverage_data, coverage_table
from llm_autolabel.verdicts.judged import Judged
from llm_autolabel.verdicts.scoring import SPLITS, Scoring
from reports.against_people import voice_name
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.document import Block, Document, Text
from reports.table import Cell, Table, count_cell, estimate_cell
from reports.wording import Figures, count, with_interval

MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
ERRORS = {"false_positives": "False alarms", "false_negatives": "Misses"}
AXIS = "Estimate and 95% interval"

NOTHING_YET = nothing_yet(
    "No model to rank yet",
    "This page ranks models by precision, recall and F1 on one class, against a gold set or the "
    "people's majority.",
)


def build(ask: Ask) -> Document:
    if not (scoring := Scoring.asked(ask)):
        return Document([NOTHING_YET])
    models, outcome, against = scoring.models, scoring.outcome, voice_name(scoring.reference)
    n_items = len(scoring.truth)
    data = {
        "outcome": outcome.name,
        "class": scoring.positive,
        "against": against,
        "n_items": n_items,
        "n_tied": scoring.n_tied,
        "n_not_in_common": len(scoring.decided) - n_items,
    } | coverage_data(models)
    warnings = list(bias_warnings(models, scoring.decided, outcome))
    if not n_items:
        text = f"There is no ranking: no item has a label from “{against}” and every chosen model."
        return Document([Text(text, "lead"), *warnings, coverage_table(ask, models)], data)

    found = sorted(
        (_score(scoring, model) for model in models), key=lambda each: -(each["f1"]["value"] or 0)
    )
    label = class_name(outcome, scoring.positive)
    points = [
        Point.of(each["model"], each[key], words)
        for key, words in MEASURES.items()
        for each in found
    ]
    help = "The intervals are over items, and take the reference's labels as right."
    blocks = [
        Text(_lead(found, f"{label} against “{against}”", n_items), "lead"),
        Plot("scores", f"Finding {label}", Intervals(points, AXIS, line=None), help),
        *warnings,
        _table(scoring, found, f"Ranked by F1 on {label}, against “{against}”", data),
        *_split_blocks(scoring, found),
        coverage_table(ask, models),
    ]
    return Document(blocks, data | {"ranking": found})


def _score(scoring: Scoring, model: Judged) -> dict[str, Any]:
    truth, errors = scoring.truth, scoring.errors(model)
    result = classification(truth.value, scoring.said(model), scoring.positive, clusters=truth.task)
    by_split = {}
    for key, words in SPLITS.items():
        if (rows := scoring.splits == key).any():
            rate = mean_share(words, errors[key][rows] * 1.0, truth.task[rows], "").as_dict()
            by_split[key] = rate | {"n_items": int(rows.sum()), "n_errors": int(errors[key].sum())}
    return {"model": model.name, "set": model.source.key, "by_split": by_split} | result.as_dict()


def _lead(found: Sequence[Figures], subject: str, n_items: int) -> str:
    best, *rest = found
    top, items = best["f1"], count(n_items, "item")
    if best["recall"]["value"] is None:
        return f"F1 on {subject} says nothing here: none of the {items} is in that class."
    if not rest:
        return f"“{best['model']}” has an F1 of {with_interval(top)} on {subject}, over {items}."
    level = [each for each in rest if each["f1"]["value"] == top["value"]]
    text = (
        f"“{best['model']}” {'shares' if level else 'has'} the highest F1 on {subject}: "
        f"{with_interval(top)}, over {items}."
    )
    close = [each for each in rest if top["low"] is None or (each["f1"]["high"] or 1) >= top["low"]]
    if not close:
        return f"{text} Its interval lies above every other model's."
    whose = f"that of “{close[0]['model']}”" if len(close) == 1 else f"{len(close)} others"
    return f"{text} Its interval overlaps {whose}, so the order may be chance."


def _errors_link(scoring: Scoring, each: Figures, show: str, n: int) -> str:
    query = scoring.query | {"model": each["set"], "show": show}
    return scoring.ask.link("model-errors", **query) if n else ""


def _table(scoring: Scoring, found: Sequence[Figures], title: str, data: Figures) -> Table:
    rows = [
        [
            Cell(each["model"]),
            *(estimate_cell(each[key]) for key in MEASURES),
            count_cell(each["true_positives"]),
            *(count_cell(each[key], _errors_link(scoring, each, key, each[key])) for key in ERRORS),
        ]
        for each in found
    ]
    help = (
        f"On the {count(data['n_items'], 'item')} that every model here labelled. Left out: "
        f"{count(data['n_tied'], 'tied item')}, and {data['n_not_in_common']:,} that a model "
        "lacks or had as an example."
    )
    if data["n_tied"]:
        help += " Ties are the hardest items, so leaving them out flatters every model."
    return Table(
        "ranking", title, ["Model", *MEASURES.values(), "Hits", *ERRORS.values()], rows, help
    )


def _split_blocks(scoring: Scoring, found: Sequence[Figures]) -> Iterator[Block]:
    splits = found[0]["by_split"]
    if list(splits) == ["single"]:
        yield Text("Each item has one vote, so there is no telling which split the people.", "help")
        return
    yield Text("Do the errors fall where people split?", "heading")
    points = [
        Point.of(rate["name"], rate, each["model"])
        for each in found
        for rate in each["by_split"].values()
    ]
    title = "Error rate, by the annotators' support for the reference's label"
    chart = Intervals(points, AXIS, (0, 0.5), None, percent=True)
    help = (
        "An error is a false alarm or a miss. Where people split, the reference is less sure too."
    )
    yield Plot("errors-plot", title, chart, help)

    def cell(each: Figures, key: str) -> Cell:
        n, rate = each["by_split"][key]["n_errors"], each["by_split"][key]["value"]
        return Cell(f"{n:,}", f"{rate:.1%}", value=n, link=_errors_link(scoring, each, key, n))

    columns = [f"{rate['name']} ({count(rate['n_items'], 'item')})" for rate in splits.values()]
    rows = [[Cell(each["model"]), *(cell(each, key) for key in splits)] for each in found]
    yield Table("errors", "Errors, by the annotators' support", ["Model", *columns], rows)
