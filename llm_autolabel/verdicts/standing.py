"""The report “Models and people”."""

from collections.abc import Iterator, Sequence
from typing import Any

from agreement.measures import coefficient
from llm_autolabel.verdicts import by_criterion, persons
from llm_autolabel.verdicts.beside import beside
from llm_autolabel.verdicts.choosing import can_face, choose_contest, choose_models, nothing_yet
from llm_autolabel.verdicts.coverage import bias_warnings, coverage_data, coverage_table
from llm_autolabel.verdicts.judged import Judged
from reports import tables
from reports.against_people import shared
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_coefficient
from reports.columns import Column
from reports.confusing import Facing
from reports.document import Block, Document, Text
from reports.measuring import measure
from reports.sources import Kind, Source
from reports.table import Cell, Table, count_cell, estimate_cell
from reports.wording import Figures, count, number, with_interval
from tabular.errors import InputError

NOTHING_YET = nothing_yet(
    "No model to set beside people yet",
    "This page shows how well each model agrees with each person and with gold, beside how well "
    "the people agree with one another.",
)
Pair = tuple[Judged, Source]


def build(ask: Ask) -> Document:
    if not (contest := choose_contest(ask)):
        return Document([NOTHING_YET])
    name, sources, judges = contest
    outcome = judges[0].outcomes[name]
    key = choose_coefficient(ask, outcome)
    candidates = [s for s in sources if any(can_face(s, each, name) for each in judges)]
    models = choose_models(ask, candidates, name)
    usual = [s for s in judges if s.is_group] + [s for s in judges if s.kind == Kind.GOLD][:1]
    options = {each.key: each.name for each in judges}
    keys = ask.many("people", "Against", options, (each.key for each in usual or judges[:1]))
    theirs = {each: ask.labels(each).column(name) for each in judges if each.key in keys}
    pairs = [(m, people) for people in theirs for m in models if can_face(m.source, people, name)]
    if not pairs:
        raise InputError("Choose a model, and other labels with the same values to set it against.")

    found = [
        {"model": m.name, "against": p.name} | beside(m.voice, theirs[p], p.outcomes[name], key)
        for m, p in pairs
    ]
    by_person, person_figures = persons.person_blocks(ask, pairs)
    criteria, criterion_figures = by_criterion.criterion_blocks(ask, pairs, key)
    steady = {m.name: m for m in models if m.source.n_raters > 1}
    repeats = {title: _with_itself(model) for title, model in steady.items()}
    first = pairs[0][1]
    blocks = [
        Text(_lead(pairs, found, outcome.label), "lead"),
        _plot(pairs, found, theirs, key),
        *(
            warning
            for model, people in _nearest(pairs)
            for warning in bias_warnings([model], theirs[people], people.outcomes[name])
        ),
        _table(ask, pairs, found, key),
        *_tests(ask, models, first),
        *by_person,
        *criteria,
        Text("Repeats and failures", "heading"),
        _repeats_table(repeats),
        coverage_table(ask, models),
    ]
    data = {"pairs": found, "persons": person_figures, "criteria": criterion_figures}
    return Document(blocks, {"outcome": name, **data, "repeats": repeats} | coverage_data(models))


def _nearest(pairs: Sequence[Pair]) -> list[Pair]:
    """Each model once: with the people who had its rubric, or else with the first."""
    nearest: dict[Judged, Source] = {}
    for model, people in pairs:
        same_arm = people.is_arm and people.label_set.arm_id == model.source.label_set.arm_id
        if same_arm or model not in nearest:
            nearest[model] = people
    return list(nearest.items())


def _lead(pairs: Sequence[Pair], found: Sequence[Figures], label: str) -> str:
    nearest = [found[pairs.index(pair)] for pair in _nearest(pairs)]
    known = [each for each in nearest if each["with_one"]["value"] is not None]
    if not known:
        return f"Agreement on “{label}” is undefined. {nearest[0]['with_one']['reason']}"
    known.sort(key=lambda each: -each["with_one"]["value"])
    opening, then = f"{known[0]['with_one']['name']} on “{label}”", "It"
    if len(known) > 2:
        opening, then = f"Of {len(known)} models, the highest {opening}", "The lowest"
        known = [known[0], known[-1]]
    parts = []
    for each in known:
        among, figure = each["among_people"], with_interval(each["with_one"])
        whom = f"{'a person in ' if among else ''}“{each['against']}”"
        parts.append(f"{figure} between “{each['model']}” and {whom}")
        if among and among["value"] is not None:
            parts[-1] += f", against {number(among['value'], 2)} between two of them"
    return f"{opening} is {f'. {then} is '.join(parts)}."


def _plot(
    pairs: Sequence[Pair], found: Sequence[Figures], theirs: dict[Source, Column], key: str
) -> Plot:
    points = []
    for people, column in theirs.items():
        outcome, group = people.outcomes[pairs[0][0].outcome], f"Against “{people.name}”"
        own = [each for each in found if each["against"] == people.name]
        if own and len(several := shared(column)):
            among = coefficient(several.ratings(outcome), key, outcome.level).as_dict()
            points.append(Point.of("Another of these people", among, group))
        points += [Point.of(each["model"], each["with_one"], group) for each in own]
    chart = Intervals(points, "Estimate and 95% interval", percent=key == "percent")
    help = (
        "A model meets one person's label at a time, as another person does. The intervals are "
        "over items, and hold for these people only."
    )
    return Plot("beside", f"{found[0]['with_one']['name']} on “{outcome.label}”", chart, help)


def _table(ask: Ask, pairs: Sequence[Pair], found: Sequence[Figures], key: str) -> Table:
    rows = []
    for (model, people), each in zip(pairs, found, strict=True):
        link = ask.link("confusion", **Facing(ask, model.outcome, model.source, people).query)
        rubric = model.source.rubric
        rows.append(
            [
                Cell(model.name, f"rubric {rubric.name}" if rubric else "imported column"),
                Cell(people.name),
                count_cell(each["n_items"], link if each["n_items"] else ""),
                *(
                    estimate_cell(each[side], percent=key == "percent") if each[side] else Cell("–")
                    for side in ("with_one", "among_people")
                ),
            ]
        )
    help = "A row's two figures are on the same items."
    if any(people.kind == Kind.GOLD for _, people in pairs):
        help += " Gold is steadier than any one person, so it is easier to agree with."
    columns = ["Model", "Against", "Items", "The model with them", "Among the people"]
    title = f"{found[0]['with_one']['name']}, model by model"
    return Table("models", title, columns, rows, help, n_text=2)


def _tests(ask: Ask, models: Sequence[Judged], people: Source) -> Iterator[Block]:
    query = {"outcome": models[0].outcome, "sets": [m.source.key for m in models]}
    link = ("Can a model stand in?", ask.link("alt-test", **query, people=people.key))
    yield Text("These figures describe. For a test against the people, see", "help", link)
    if len(models) > 1:
        text = f"To test the {count(len(models), 'model')} against one another, see"
        link = ("With against without criteria", ask.link("compare", **query, people=people.key))
        yield Text(text, "help", link)


def _with_itself(model: Judged) -> dict[str, Any]:
    outcome = model.source.outcomes[model.outcome]
    return measure(model.labels().column(model.outcome).ratings(outcome), outcome)


def _repeats_table(repeats: dict[str, Any]) -> Block:
    if not repeats:
        return Text("Run a model with repeats to see how well it agrees with itself.", "help")
    groups = list(repeats.values())
    rows = tables.coefficient_rows(groups) + [
        [Cell(words), *(count_cell(group[key]) for group in groups)]
        for key, words in {"n_raters": "Repeats", "n_shared_items": "Items repeated"}.items()
    ]
    help = (
        "A model can be steady and wrong. Its repeats are not independent raters, so only the "
        "first enters the other figures."
    )
    return Table("repeats", "Each model with itself", ["Measure", *repeats], rows, help)
