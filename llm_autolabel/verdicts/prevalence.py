"""The report “Prevalence”: a model's rate, corrected by people's labels on a random sample."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from agreement.estimate import Estimate
from agreement.ppi import NAME, Prevalence, prevalence
from agreement.ratings import Codes, Floats
from agreement.shares import divide
from criteria import Value
from llm_autolabel.verdicts.choosing import (
    choose_class,
    choose_contest,
    class_name,
    facing,
    nothing_yet,
)
from llm_autolabel.verdicts.coverage import coverage_data, coverage_table
from llm_autolabel.verdicts.judged import Judged
from llm_autolabel.verdicts.sampling import Sample, sample_of
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_set
from reports.columns import Column
from reports.document import Block, Document, Text
from reports.reading import CHUNK
from reports.sources import Kind
from reports.table import Cell, Table, count_cell, estimate_cell
from reports.wording import count, number, span

NOT_RANDOM = "This needs people's labels on a random sample."
NOTHING_YET = nothing_yet(
    "No prevalence to estimate yet",
    "This page estimates how common a class is, from a model's labels on all items and people's "
    "on a random few.",
)


def build(ask: Ask) -> Document:
    if not (contest := choose_contest(ask)):
        return Document([NOTHING_YET])
    name, sources, judges = contest
    people = choose_set(ask, judges, "people", "People")
    outcome = people.outcomes[name]
    options = sorted(
        facing(sources, people, name),
        key=lambda s: (s.kind != Kind.MODEL, s.label_set.arm_id != people.label_set.arm_id),
    )
    model = Judged(ask, choose_set(ask, options, "model", "Model"), name)
    positive = choose_class(ask, outcome)
    items = np.union1d(model.first().item, model.failed)
    sample = sample_of(ask, people, name, items)
    human = _shares(ask.labels(people).column(name), positive, items)
    result = _estimate(model, positive, items, human, sample)

    label = class_name(outcome, positive)
    n_people = int(np.count_nonzero(~np.isnan(human)))
    counts = [len(items), n_people, len(model.voice)]
    estimates = [each.as_dict() for each in (result.ppi, result.humans_only, result.raw)]
    points = [Point.of(each["name"], each) for each in estimates if each["value"] is not None]
    middle = (points[0].value or 0) if points else 0
    around = (max(middle - 0.05, 0), min(middle + 0.05, 1))
    chart = Intervals(points, "Share and 95% interval", around, None, percent=True)
    rows = [
        [Cell(each["name"]), estimate_cell(each, percent=True), count_cell(n)]
        for each, n in zip(estimates, counts, strict=True)
    ]
    help = "Prediction-powered inference (PPI++, Angelopoulos, Duchi and Zrnic 2023)."
    if people.is_group:
        help += " An item counts by its share of people's votes, so ties stay in."
    if result.weight is not None:
        help += f" The model's weight λ is {result.weight:.2f}, where 0 ignores it."
    blocks: list[Block] = [
        Text(_lead(result, sample, label, model, len(items)), "lead"),
        *([Plot("estimates", f"The share of {label}", chart)] if points else []),
        *(_notes(sample, model, len(items)) if result.ppi.value is not None else ()),
        Table("prevalence", f"The share of {label}", ["Method", "Share", "Items"], rows, help),
        coverage_table(ask, [model]),
    ]
    data = {"outcome": name, "class": positive, "people": people.name, "model": model.name}
    drawn = {"random": sample.random, "basis": sample.basis, "n_gaps": len(sample.gaps)}
    return Document(blocks, data | {"sample": drawn} | result.as_dict() | coverage_data([model]))


def _shares(column: Column, positive: Value, items: Codes) -> Floats:
    """For each item, the share of its labels that are in the class. NaN if it has none."""
    column = column.where(np.isin(column.item, items))
    at = np.searchsorted(items, column.item)
    n = np.bincount(at, minlength=len(items))
    hits = np.bincount(at, column.value == positive, len(items))
    return divide(hits, n)


def _estimate(
    model: Judged, positive: Value, items: Codes, human: Floats, sample: Sample
) -> Prevalence:
    said = _shares(model.voice, positive, items)
    task_of = dict(model.ask.study.items().values_list("pk", "task").iterator(CHUNK))
    tasks = [task_of[item] for item in items.tolist()]
    plain = prevalence(human, said, clusters=tasks)
    if not sample.random:
        own = Estimate(plain.humans_only.name, plain.humans_only.value, reason=NOT_RANDOM)
        return replace(plain, ppi=Estimate(NAME, reason=NOT_RANDOM), humans_only=own, weight=None)
    if plain.raw.value is None:
        return plain
    # Leaving its failures out would bias the estimate, as refusals follow the text. A constant in
    # their place says nothing about them, and the people's labels then speak for those items.
    said = np.nan_to_num(said, nan=plain.raw.value)
    result = replace(prevalence(human, said, clusters=tasks), raw=plain.raw)
    if not len(sample.gaps):
        return result
    gaps = np.isin(items, sample.gaps)
    least, most = (prevalence(np.where(gaps, end, human), said, clusters=tasks) for end in (0, 1))
    return replace(
        result,
        ppi=_spanning(result.ppi, least.ppi, most.ppi),
        humans_only=_spanning(result.humans_only, least.humans_only, most.humans_only),
    )


def _spanning(estimate: Estimate, *extremes: Estimate) -> Estimate:
    if estimate.low is None:
        return estimate
    ends = [end for each in (estimate, *extremes) for end in (each.low, each.high)]
    known = [end for end in ends if end is not None]
    return replace(estimate, se=None, low=min(known), high=max(known))


def _lead(result: Prevalence, sample: Sample, label: str, model: Judged, n_items: int) -> str:
    ppi, raw = result.ppi, result.raw.value
    if ppi.value is None or ppi.low is None or ppi.high is None or raw is None:
        reason = ppi.reason if sample.random else sample.basis
        return f"There is no prediction-powered estimate of {label}. {reason}"
    return (
        f"An estimated {number(ppi.value, percent=True)} of items like these {n_items:,} are "
        f"{label} as the people would label them (95% interval "
        f"{span(ppi.low, ppi.high, percent=True)}). Uncorrected, “{model.name}” says "
        f"{number(raw, percent=True)}."
    )


def _notes(sample: Sample, model: Judged, n_items: int) -> Iterator[Block]:
    yield Text(f"{sample.basis} The interval is over items, and holds for these people.", "help")
    if n := len(sample.gaps):
        text = (
            f"In the sample, {count(n, 'item')} stayed skipped, abandoned or tied, perhaps because "
            "of the text. The intervals are widened to hold whatever their labels would have been."
        )
        yield Text(text, "warn")
    if n := len(model.failed):
        text = (
            f"“{model.name}” refused or failed on {count(n, 'item')}. Its own rate leaves them "
            "out, which can bias it. The corrected estimate covers them, through the people's "
            "labels alone."
        )
        yield Text(text, "warn")
    dataset = model.ask.study.dataset
    if dataset and (n := dataset.n_items - n_items - model.n_examples) > 0:
        text = f"The estimate says nothing of the {count(n, 'item')} that the model was not given."
        yield Text(text, "notice")
