"""The report “Estimating PONOS”: each estimator's errors on the held-out messages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.text import Truncator

from reception.pages.tables import REVIEW
from reception.studies import has_reactions, why_no_threads
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.document import Block, Custom, Document, Empty, Text
from reports.table import Cell, Table, count_cell, number_cell
from reports.wording import count, listed, number, one_line, span
from training.estimators import threads
from training.estimators.describing import describe
from training.estimators.errors import Resampling
from training.estimators.managing import estimators_of
from training.models import Estimator, Split

BASELINE = "Always the training mean"
FEW_POSTS = 20
ERRORS = {"mse": "MSE", "mae": "MAE"}
LEFT_OUT = {
    "unmeasured": "with no labelled reply",
    "no_post": "whose post is unknown",
    "copies": "with the same text as a held-out one",
}


def build(ask: Ask) -> Document:
    study = ask.study
    if not has_reactions(study):
        return Document([Empty("This study has no threads", why_no_threads(study))])
    ready = list(estimators_of(study).filter(ready=True).select_related("instrument"))
    actions = Custom("console/estimators/actions.html", {"any": bool(ready)})
    if not ready:
        return Document([Text("No estimator has been trained yet.", "lead"), actions])
    splits = study.splits.defer("training").in_bulk({each.split_id for each in ready})
    newest_first = {str(e.split_id): _title(splits[e.split_id or 0]) for e in reversed(ready)}
    split = splits[int(ask.one("split", "Split", newest_first))]
    chosen = [each for each in ready if each.split_id == split.pk]
    values = {each.name: dict(each.estimates.values_list("task", "value")) for each in chosen}
    rows = _figures(split, chosen, values)
    blocks: list[Block] = [Text(_lead(split, rows), "lead"), actions, _plot(rows), _table(rows)]
    blocks.append(Text(_method(split), "help"))
    if (n_posts := split.counts["held_out_posts"]) < FEW_POSTS:
        blocks.append(Text(f"With {n_posts} held-out posts, the intervals are rough.", "warn"))
    if others := len(ready) - len(chosen):
        text = f"On other labels or splits, and so not in this table: {count(others, 'estimator')}."
        blocks.append(Text(text, "notice"))
    how = [[Cell(row["name"]), Cell(row["how"])] for row in rows]
    blocks += [
        Table("settings", "How each was made", ["Estimator", "Settings"], how, n_text=2),
        _messages(ask, split, values),
        REVIEW,
    ]
    head = {"labels": split.labels, "outcome": split.outcome, "split_seed": split.seed}
    data = head | {"counts": split.counts, "baseline": rows[0], "estimators": rows[1:]}
    return Document(blocks, data, simulated=split.simulated)


def _figures(
    split: Split, chosen: Sequence[Estimator], values: dict[str, dict[Any, float | None]]
) -> list[dict[str, Any]]:
    """The baseline's, then each estimator's. All meet the same messages: the training mean
    stands in where one gave no estimate."""
    tasks, posts, ponos = zip(*split.held_out, strict=True)
    resampling, truth = Resampling(posts, split.seed), np.array(ponos)

    def errors(given: Sequence[float | None]) -> dict[str, Any]:
        filled = np.array([split.mean if value is None else value for value in given])
        found = resampling.errors(truth, filled, split.mean)
        return found | {"mean": float(filled.mean()), "n_failed": given.count(None)}

    how = f"Predicts {split.mean:.3f} for every message."
    return [{"name": BASELINE, "how": how} | errors([split.mean] * len(tasks))] + [
        {"name": each.name, "method": each.method, "how": describe(each), "spent": each.spent}
        | errors([values[each.name].get(task) for task in tasks])
        for each in chosen
    ]


def _lead(split: Split, rows: list[dict[str, Any]]) -> str:
    best = min(rows[1:], key=lambda row: row["mse"]["value"])
    better = [f"“{row['name']}”" for row in rows[1:] if row["mse_difference"]["high"] < 0]
    verdict = f"{listed(better)} clearly beat{'s' * (len(better) == 1)}"
    return (
        f"{verdict if better else 'No estimator clearly beats'} always predicting the mean, whose "
        f"MSE is {rows[0]['mse']['value']:.3f} on {split.counts['held_out']:,} held-out messages. "
        f"The best estimator's is {best['mse']['value']:.3f}, from “{best['name']}”."
    )


def _plot(rows: list[dict[str, Any]]) -> Plot:
    points = [
        Point.of(row["name"], row[key], group) for key, group in ERRORS.items() for row in rows
    ]
    chart = Intervals(points, "Error in PONOS (lower is better)", (0, 0.1), None, 3)
    return Plot("errors-plot", "Held-out error", chart, "With 95% intervals.")


def _table(rows: list[dict[str, Any]]) -> Table:
    def cell(figures: dict[str, float]) -> Cell:
        value, low, high = figures["value"], figures["low"], figures["high"]
        return Cell(number(value), span(low, high), None, value, low, high)

    failed = any(row["n_failed"] for row in rows)
    body = [
        [
            Cell(row["name"]),
            *(cell(row[key]) for key in ERRORS),
            *(Cell("–") if row is rows[0] else cell(row[f"{key}_difference"]) for key in ERRORS),
            *[count_cell(row["n_failed"])] * failed,
        ]
        for row in rows
    ]
    columns = ["Estimator", *ERRORS.values(), *(f"{name} − mean's" for name in ERRORS.values())]
    help = "With 95% intervals, from resampling posts. A difference below 0 beats the mean."
    help += " Where an estimator failed, the training mean stands in." * failed
    return Table("errors", "Errors on held-out messages", columns + ["Failed"] * failed, body, help)


def _messages(ask: Ask, split: Split, values: dict[str, dict[Any, float | None]]) -> Table:
    texts = threads.read(ask.study, (task for task, _, _ in split.held_out))
    estimator = split.estimators.exclude(labels=None).first()
    query = {"outcome": split.outcome} | ({"set": estimator.labels_id} if estimator else {})
    rows = [
        [
            Cell(
                Truncator(one_line(texts[task][0].message)).chars(100),
                link=ask.link("thread", task=task + 1, **query),
            ),
            number_cell(ponos, 2),
            *(number_cell(own.get(task), 2) for own in values.values()),
        ]
        for task, _, ponos in split.held_out
    ]
    columns = ["Message", "Measured", *values]
    return Table("held-out", "Each held-out message", columns, rows, most=100, folded=True)


def _title(split: Split) -> str:
    made = f"seed {split.seed}, {split.counts['held_out']:,} held out"
    return f"{split.outcome} by {split.labels}: {made}, {split.created_at:%d %b %H:%M}"


def _method(split: Split) -> str:
    n = split.counts
    left_out = listed(f"{n[key]:,} {why}" for key, why in LEFT_OUT.items() if n[key])
    return (
        f"PONOS is by the {split.outcome} labels of “{split.labels}”, as they stood on "
        f"{split.created_at.day} {split.created_at:%B %Y}. "
        f"Training had {count(n['training'], 'message')} from "
        f"{count(n['training_posts'], 'post')}, and the held-out ones come from "
        f"{n['held_out_posts']:,} others (the split's seed is {split.seed})."
    ) + f" Messages left out: {left_out}." * bool(left_out)
