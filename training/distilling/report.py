"""The report “Held-out figures”: how each did on its held-out items."""

from collections.abc import Iterator, Sequence
from typing import Any

from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.charts.lines import Lines
from reports.document import Block, Document, Empty, Text
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import count, number, span
from training.distilling.examples import describe
from training.distilling.starting import finished
from training.distilling.summary import contenders, settings_in_words, summarise
from training.models import TrainedModel

NOTHING_YET = Empty(
    "No model has been trained yet",
    "This page sets a trained classifier against TF-IDF and the majority class, on items that it "
    "never saw. Train one under Classifiers, on the Models tab.",
)
FEW = 100


def build(ask: Ask) -> Document:
    models = {str(model.pk): model for model in finished(ask.study).reverse()}
    if not models:
        return Document([NOTHING_YET])
    model = models[ask.one("model", "Model", {key: str(each) for key, each in models.items()})]
    results = model.results or {}
    blocks: list[Block] = [
        Text(_lead(model, results), "lead"),
        *_cautions(model, results),
        *_held_out(model),
        *_against_people(ask, model),
        *_losses(results),
        _classes(results),
        *_training(model, results),
    ]
    if len(models) > 1:
        blocks.append(_all(ask, list(models.values())))
    simulated = any(each.simulated for each in models.values())
    return Document(blocks, summarise(model), simulated=simulated)


def _lead(model: TrainedModel, results: dict[str, Any]) -> str:
    own, majority = results["scores"]["model"], results["scores"]["majority"]
    interval = ""
    if own["low"] is not None:
        interval = f" (95% interval {span(own['low'], own['high'], percent=True)})"
    return (
        f"“{model}” gives the label of “{model.source_name}” on “{model.outcome}” to "
        f"{number(own['accuracy'], percent=True)} of "
        f"{count(results['n_held_out'], 'held-out item')}{interval}. Always answering the majority "
        f"class gets {number(majority['accuracy'], percent=True)}."
    )


def _cautions(model: TrainedModel, results: dict[str, Any]) -> Iterator[Text]:
    scores = results["scores"]
    if scores["model"]["accuracy"] <= scores["majority"]["accuracy"]:
        more = "More labelled items" + ("" if model.is_tfidf else ", or more epochs,")
        yield Text(f"It does no better than the majority class. {more} may help.", "warn")
    if results["n_held_out"] < FEW:
        yield Text("With so few held-out items, small differences mean nothing.", "notice")


def _held_out(model: TrainedModel) -> Iterator[Block]:
    accuracies = [(name, each | {"value": each["accuracy"]}) for name, each in contenders(model)]
    chart = Intervals(
        [Point.of(name, each) for name, each in accuracies],
        "Accuracy, with its 95% interval",
        covers=(1, 1),
        line=None,
        percent=True,
    )
    yield Plot("accuracy", "Accuracy on the held-out items", chart)
    rows = [
        [Cell(name), estimate_cell(each, percent=True), number_cell(each["macro_f1"])]
        for name, each in accuracies
    ]
    help = (
        "Macro-F1 is the mean F1 of the classes among the held-out labels, so a rare class counts "
        "as much as a common one. The intervals cover the choice of items, not of the seed."
    )
    yield Table("held-out", "On the held-out items", ["Model", "Accuracy", "Macro-F1"], rows, help)


def _against_people(ask: Ask, model: TrainedModel) -> Iterator[Block]:
    yield Text(
        f"These figures say how well it copies “{model.source_name}”, not whether that is right. "
        "It labels only the items that it was not trained on, so the other reports judge it fairly."
    )
    if model.classifiers.filter(study=ask.study, label_set__isnull=False).exists():
        link = ask.link("models", outcome=model.outcome)
        yield Text("", link=("Compare it with each person, and with other models", link))


def _losses(results: dict[str, Any]) -> Iterator[Plot]:
    if results["losses"]:
        series = [
            ("Training", [(epoch, loss) for epoch, loss in results["losses"]]),
            ("Held out", [*enumerate(results["held_out_losses"], 1)]),
        ]
        help = (
            "Where the held-out loss rises while the training loss falls, the model is growing "
            "too sure of itself. The last epoch's model is the one that is kept."
        )
        yield Plot("loss", "Loss during training", Lines(series, "Epoch", "Loss"), help)


def _classes(results: dict[str, Any]) -> Table:
    scores = {each["value"]: each for each in results["scores"]["model"]["by_class"]}
    rows = [
        [
            Cell(each["name"]),
            *(count_cell(each[side]) for side in ("n_training", "n_held_out")),
            *(
                number_cell(scores.get(each["value"], {}).get(name))
                for name in ("precision", "recall", "f1")
            ),
        ]
        for each in results["classes"]
    ]
    unseen = results["n_held_out"] - sum(each["n_held_out"] for each in results["classes"])
    help = f"Held out, of a class that training never saw: {unseen:,}." if unseen else ""
    columns = ["Class", "Trained on", "Held out", "Precision", "Recall", "F1"]
    return Table("classes", "By class", columns, rows, help)


def _training(model: TrainedModel, results: dict[str, Any]) -> Iterator[Block]:
    yield Text("How it was trained", "heading")
    yield Text(settings_in_words(model))
    if left_out := describe(results["left_out"]):
        yield Text(f"Left out: {left_out}.")


def _all(ask: Ask, models: Sequence[TrainedModel]) -> Table:
    rows = []
    for model in models:
        figures = summarise(model)
        rows.append(
            [
                Cell(str(model), link=ask.link(ask.page.slug, model=model.pk)),
                Cell(model.outcome),
                count_cell(figures["n_training"]),
                number_cell(figures["accuracy"], percent=True),
                number_cell(figures["baseline_accuracy"], percent=True),
                number_cell(figures["macro_f1"]),
            ]
        )
    columns = ["Model", "Outcome", "Trained on", "Accuracy", "Majority class", "Macro-F1"]
    help = "Each is measured against the labels that it learned from."
    return Table("models", "All trained models", columns, rows, help, n_text=2)
