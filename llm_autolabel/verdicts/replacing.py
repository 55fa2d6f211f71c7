"""The report “Can a model stand in?”: the alternative annotator test."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from agreement.alt_test import EPSILONS, FEWEST_ITEMS, FEWEST_PEOPLE, AltTest, alt_test
from llm_autolabel.verdicts.choosing import (
    choose_contest,
    choose_models,
    class_name,
    facing,
    nothing_yet,
)
from llm_autolabel.verdicts.coverage import bias_warnings, coverage_data, coverage_table
from llm_autolabel.verdicts.judged import Judged
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.intervals import Intervals, Point
from reports.choosing import choose_set
from reports.columns import Column
from reports.document import Block, Document, Text
from reports.sources import Source
from reports.table import Cell, Table, count_cell, number_cell
from reports.wording import Figures, count, listed

ANNOTATORS = {"crowd": "A crowd", "trained": "Trained", "experts": "Experts"}
MOST_POINTS = 24
DOMINANT = 0.75
NEEDS = (
    f"The test needs {FEWEST_PEOPLE} people or more, each with {FEWEST_ITEMS} items that the model "
    "and another person also labelled."
)
METHOD = (
    "The alternative annotator test of Calderon, Reichart and Dror (2025). Each person in turn is "
    "left out, and competes with the model on who matches the other people better; a tie is a win "
    "for both. The model passes if it wins against half of them. Choose ε and the model before you "
    "look: no correction covers trying several."
)
NOTHING_YET = nothing_yet(
    "No model to test yet", f"This page tests whether a model can replace your annotators. {NEEDS}"
)


def build(ask: Ask) -> Document:
    if not (contest := choose_contest(ask)):
        return Document([NOTHING_YET])
    name, sources, judges = contest
    if not (groups := [each for each in judges if each.is_group]):
        text = f"No model can be tested: a gold set or a column is one voice. {NEEDS}"
        return Document([Text(text, "lead")])
    people = choose_set(ask, groups, "people", "People")
    options = {kind: f"{words} (ε = {EPSILONS[kind]:g})" for kind, words in ANNOTATORS.items()}
    epsilon = EPSILONS[ask.one("annotators", "They are", options)]
    models = choose_models(ask, facing(sources, people, name), name)
    outcome, theirs = people.outcomes[name], ask.labels(people).column(name)

    def test(model: Judged) -> AltTest:
        if not len(model.voice):
            return AltTest(epsilon, "", 0, 0, [], reason="It has no label that counts.")
        ratings = Column.joined(model.voice, theirs).ratings(outcome)
        return alt_test(ratings, model.rater, epsilon, outcome.level)

    results = {model: test(model) for model in models}
    tested = {model: result for model, result in results.items() if not result.reason}
    warnings = list(bias_warnings(models, theirs, outcome))
    lead = _lead(results, people)
    if warnings and any(result.passed for result in tested.values()):
        lead += " A pass covers only the items that the model did not refuse or fail on."
    blocks: list[Block] = [Text(lead, "lead")]
    if tested:
        blocks += [_plot(tested, people, epsilon), *warnings]
        if passed := [model for model, result in tested.items() if result.passed]:
            blocks += _if_lopsided(ask, passed, people, theirs)
        blocks.append(_summary(results, outcome.label))
        blocks += [_contests(m, r, people, folded=len(tested) > 1) for m, r in tested.items()]
    else:
        blocks += [Text(_advice(ask, people), "notice"), *warnings]
    figures: list[Figures] = [
        result.as_dict() | {"model": model.name} for model, result in results.items()
    ]
    for row in (row for each in figures for row in each["raters"]):
        row["rater"] = people.raters[row["rater"]].name
    data = {"outcome": name, "people": people.name, "tests": figures} | coverage_data(models)
    return Document([*blocks, coverage_table(ask, models)], data)


def _lead(results: Mapping[Judged, AltTest], people: Source) -> str:
    (model, first), *_ = results.items()
    if len(results) == 1:
        return first.sentence(model.name)
    names: dict[bool | None, list[str]] = {True: [], False: [], None: []}
    for each, result in results.items():
        names[result.passed].append(f"“{each.name}”")
    if len(names[None]) == len(results):
        return f"These labels can't support the test for any model. {first.sentence(model.name)}"
    verbs = {
        True: ("passes", "pass"),
        False: ("does not pass", "do not pass"),
        None: ("can't be tested",) * 2,
    }
    parts = [f"{listed(own)} {verbs[key][len(own) > 1]}" for key, own in names.items() if own]
    test = f"the alternative annotator test against “{people.name}” at ε = {first.epsilon:g}"
    return f"In {test}, {'; '.join(parts)}."


def _if_lopsided(
    ask: Ask, passed: Sequence[Judged], people: Source, theirs: Column
) -> Iterator[Block]:
    """On ConvAbuse, an annotator who finds under half of the abuse passes against the rest."""
    [(value, n)] = Counter(theirs.value).most_common(1)
    if n >= DOMINANT * len(theirs):
        name = passed[0].outcome
        text = (
            f"{n / len(theirs):.0%} of the people's labels are "
            f"{class_name(people.outcomes[name], value)}, so most contests are ties, and a model "
            "can pass while it misses much of a rarer class."
        )
        query = {"outcome": name, "people": people.key, "sets": [m.source.key for m in passed]}
        yield Text(text, "warn", ("Check its recall", ask.link("ranking", **query)))


def _advice(ask: Ask, people: Source) -> str:
    text, study = "This says nothing for or against a model.", ask.study
    if people.is_arm and study.labels_per_item < 2:
        return f"{text} The study asks for one label an item: raise that to two or more."
    most = study.tasks_per_participant
    n_items = study.dataset.n_items if study.dataset else 0
    if people.is_arm and most and most * n_items < FEWEST_ITEMS * study.n_tasks:
        return f"{text} A participant gets only {count(most, 'task')}: raise that limit."
    return f"{text} It takes more people, or more items in common."


def _plot(tested: Mapping[Judged, AltTest], people: Source, epsilon: float) -> Plot:
    most = MOST_POINTS // len(tested)
    points = [
        Point(
            f"{people.raters[each.rater].name}{' ✓' if each.won else ''}",
            each.person_wins - each.model_wins,
            group=model.name,
        )
        for model, result in tested.items()
        for each in sorted(result.raters, key=lambda each: -each.n_items)[:most]
    ]
    help = (
        f"The line is ε = {epsilon:g}, the lead that a person needs to be worth their cost. "
        "A tick marks those whose lead is shown to be smaller."
    )
    if any(len(result.raters) > most for result in tested.values()):
        help += f" Drawn for the {most} people with most items."
    chart = Intervals(points, "The person's wins less the model's", (-0.1, 0.25), epsilon)
    return Plot("leads", "Each person's lead over the model", chart, help)


def _summary(results: Mapping[Judged, AltTest], label: str) -> Table:
    verdicts = {True: "Passes", False: "Does not pass", None: "Can't be tested"}
    rows = [
        [
            Cell(model.name),
            Cell(verdicts[result.passed], reason=result.reason),
            count_cell(result.n_items),
            Cell(
                f"{n:,}",
                f"{result.n_skipped:,} had too few items" * bool(result.n_skipped),
                value=n,
            ),
            number_cell(result.winning_rate, 2),
            number_cell(result.advantage_probability, 2),
        ]
        for model, result in results.items()
        for n in [len(result.raters)]
    ]
    columns = [
        "Model",
        "Verdict",
        "Items",
        "People tested",
        "Winning rate",
        "Advantage probability",
    ]
    help = f"{METHOD} Not passing can also mean that there are too few items to tell."
    return Table("verdicts", f"The test on “{label}”", columns, rows, help, n_text=2)


def _contests(model: Judged, result: AltTest, people: Source, *, folded: bool) -> Table:
    rows = [
        [
            Cell(people.raters[each.rater].name),
            Cell("Yes" if each.won else "Not shown"),
            count_cell(each.n_items),
            number_cell(each.model_wins, percent=True),
            number_cell(each.person_wins, percent=True),
            Cell("< 0.001" if p < 0.001 else f"{p:.3f}", value=p),
        ]
        for each in result.raters
        for p in [each.p_adjusted]
    ]
    columns = ["Person", "The model can stand in", "Items", "Model wins", "Person wins", "p"]
    help = f"Scored by {result.scoring}. p is one-sided, and corrected by Benjamini–Yekutieli."
    name, title = f"contests-{model.source.key}", f"“{model.name}”, person by person"
    return Table(name, title, columns, rows, help, n_text=2, folded=folded)
