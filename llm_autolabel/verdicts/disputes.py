"""The report “Disputed items”: where models disagree or failed, for people to label."""

from collections.abc import Sequence

import numpy as np

from agreement.ratings import Codes
from criteria import Outcome
from llm_autolabel.verdicts.choosing import can_be_judged, choose_models
from llm_autolabel.verdicts.coverage import coverage_data, coverage_table
from llm_autolabel.verdicts.errors import listing
from llm_autolabel.verdicts.judged import Judged
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.shares import Shares
from reports.choosing import OTHER_VALUES, choose_outcome, same_values, with_outcomes
from reports.columns import Column
from reports.document import Block, Custom, Document, Empty, Text
from reports.listing import keys_of
from reports.wording import count, listed
from tabular.errors import InputError

REASONS = {
    "failed": "a model refused or failed",
    "disagree": "the models disagree",
    "unsteady": "a model's repeats disagree",
}
NOTHING_YET = Empty(
    "No model has labelled these items",
    "This page finds the items on which models disagree or failed, and makes a study of them for "
    "people to label. It needs a run from the Models tab, or imported columns.",
)


def build(ask: Ask) -> Document:
    if not (sources := list(filter(can_be_judged, with_outcomes(ask.sources)))):
        return Document([NOTHING_YET])
    name, sources = choose_outcome(ask, sources)
    models = choose_models(ask, sources, name)
    usual = ["failed", "disagree" if len(models) > 1 else "unsteady"]
    wanted = ask.many("why", "Items where", REASONS, usual)
    outcome = models[0].source.outcomes[name]
    if not all(same_values(outcome, model.source.outcomes[name]) for model in models):
        raise InputError(f"{OTHER_VALUES} Choose other models.")

    found, items = {}, np.empty(0, np.intp)
    for reason in wanted:
        found[reason] = np.setdiff1d(_items(reason, models, outcome), items)
        items = np.union1d(items, found[reason])
    given = np.concatenate([part for m in models for part in (m.labels().item, m.failed)])
    n_given, occurring = len(np.unique(given)), [key for key in found if len(found[key])]
    cause = " or ".join(REASONS[key] for key in occurring or wanted)
    lead = f"On {len(items):,} of {count(n_given, 'item')}, {cause} (outcome “{outcome.label}”)."
    n_models = np.unique(np.concatenate([m.voice.item for m in models]), return_counts=True)[1]
    if "disagree" in wanted and len(models) > 1 and (n := int((n_models > 1).sum())) < n_given:
        lead += f" Models can disagree only on the {n:,} that two of them labelled."
    blocks: list[Block] = [Text(lead, "lead")]
    query = {"outcome": [name], "sets": [model.source.key for model in models], "why": wanted}
    if len(items):
        sizes = [*(len(found[key]) for key in occurring), n_given - len(items)]
        words = [*(REASONS[key].capitalize() for key in occurring), "The rest"]
        chart = Shares(words, [("Items", [size / n_given for size in sizes])])
        columns = {
            m.name: m.labels().column(name) if "unsteady" in wanted else m.voice for m in models
        }
        dataset = ask.study.dataset
        threads = bool(dataset and dataset.n_tasks < dataset.n_items)
        blocks += [
            Plot("disputes", "The items that the models were given", chart),
            Custom("console/llm/follow_up.html", {"threads": threads}),
            *listing(ask, items.tolist(), columns, outcome, query),
        ]
    elif len(models) == 1 and models[0].source.n_raters == 1:
        blocks.append(Text("Disagreement needs a second model, or repeats.", "help"))
    keys = iter(keys_of(ask.study, [item for each in found.values() for item in each.tolist()]))
    data = {
        "outcome": name,
        "items": {reason: [next(keys) for _ in each] for reason, each in found.items()},
        "description": _description(ask, models, outcome, cause, len(items), n_given),
    }
    return Document([*blocks, coverage_table(ask, models)], data | coverage_data(models))


def _items(reason: str, models: Sequence[Judged], outcome: Outcome) -> Codes:
    if reason == "failed":
        return np.concatenate([model.failed for model in models])
    columns = (
        [Column.joined(*(model.voice for model in models))]
        if reason == "disagree"
        else [model.labels().column(outcome.name) for model in models]
    )
    votes = (each for column in columns for each in column.ratings(outcome).votes())
    return np.array([item for item, own in votes if len(own) > 1], np.intp)


def _description(
    ask: Ask, models: Sequence[Judged], outcome: Outcome, cause: str, n: int, n_given: int
) -> str:
    def title(model: Judged) -> str:
        simulated = any(rater.simulated for rater in model.source.raters.values())
        return f"“{model.name}”{' (simulated)' if simulated else ''}"

    return (
        f"From “{ask.study}”, the {n:,} of {count(n_given, 'item')} on which {cause}, going by "
        f"the labels of {listed(map(title, models))} on “{outcome.label}”."
    )
