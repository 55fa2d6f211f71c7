"""The report “What if”: the stored answers, scored with other points and thresholds."""

from itertools import groupby
from typing import Any

from criteria import Value
from criteria.dials import Dial, dials_of, variant
from criteria.parts import MAX_NUMBER
from reports.ask import Ask
from reports.diagnosis import whatif_blocks
from reports.diagnosis.scoring import Scoring, changes_between
from reports.diagnosis.sheets import Sheets, choose_label, with_answers
from reports.diagnosis.versions import version_of
from reports.document import Custom, Document, Empty, Text
from reports.listing import keys_of

EXPLORATORY = "Exploratory: rules changed after seeing the labels."
CAUTION = (
    "Exploratory. Rules that are tuned on these answers tend to do worse on new ones, and people "
    "might have answered differently under them. No stored label changes."
)
NOTHING_YET = Empty(
    "No answers to score yet",
    "Once a rubric's questions have been answered, you can change its points and thresholds here "
    "and see what that does to scores, prevalence and agreement, with no relabelling.",
)
NO_DIALS = "This rubric has no points, thresholds or maps, so there is nothing to change."


def build(ask: Ask) -> Document:
    if not (sources := with_answers(ask)):
        return Document([NOTHING_YET])
    sources.sort(key=lambda source: not (source.rubric and dials_of(source.rubric)))
    source, rubric, outcome = choose_label(ask, sources)
    if not (dials := dials_of(rubric)):
        return Document([Text(NO_DIALS, "lead")])
    settings = _settings(ask, list(dials.values()))
    varied = variant(version_of(source.label_set).source, settings)
    sheets = Sheets(ask, source)
    before, after = Scoring(sheets, rubric), Scoring(sheets, varied)
    changed = changes_between(before, after, outcome.name)
    data: dict[str, Any] = {
        "exploratory": True,
        "set": source.name,
        "outcome": outcome.name,
        "changes": {name: {"from": dials[name].value, "to": to} for name, to in settings.items()},
        "before": before.figures(outcome.name),
        "after": after.figures(outcome.name),
        "n_changed_labels": changed.n_labels,
        "changed_items": keys_of(ask.study, changed.items),
        "n_changed_majorities": changed.n_majorities,
    }
    document = Document([Text(CAUTION, "warn")], data)
    if settings:
        data["derived"] = whatif_blocks.derived_values(before, after)
        words = "; ".join(
            f"{dial.label} ({dial.group}) from {dial.say(dial.value)} to {dial.say(settings[name])}"
            for name, dial in dials.items()
            if name in settings
        )
        reset = ask.link("what-if", sets=source.key, outcome=outcome.name)
        pairs = [(name, str(value)) for name, value in settings.items()]
        save = {"set": source.label_set.pk, "settings": pairs, "reset": reset}
        document.blocks += [
            Text(whatif_blocks.lead(outcome, data), "lead"),
            Text(f"Changed: {words}."),
            Custom("console/diagnosis/variant.html", save),
            *whatif_blocks.comparison(
                ask, before, after, changed.items, data, f"Changed: {words}."
            ),
        ]
    else:
        document.blocks += whatif_blocks.unchanged(outcome, data["before"])
    document.mark(EXPLORATORY)
    return document


def _settings(ask: Ask, dials: list[Dial]) -> dict[str, Value]:
    """Those that differ from the rubric's."""
    settings: dict[str, Value] = {}
    with ask.together():
        for group, members in groupby(dials, lambda dial: dial.group):
            ask.heading(group)
            settings |= {dial.name: _read(ask, dial) for dial in members}
    return {dial.name: settings[dial.name] for dial in dials if settings[dial.name] != dial.value}


def _read(ask: Ask, dial: Dial) -> Value:
    if dial.options or isinstance(dial.value, str):
        words = {str(value): label for value, label in dial.options.items()}
        return dial.read(ask.one(dial.name, dial.label, words, str(dial.value)))
    return ask.number(dial.name, dial.label, dial.value, -float(MAX_NUMBER), MAX_NUMBER)
