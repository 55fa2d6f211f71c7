"""A planned comparison's numbers, prefilled from the study and from any labels that it has."""

from typing import Any

from agreement.comparison import FEWEST_RATERS
from agreement.pilot import accuracy_and_prevalence
from annotation.progress import people_needed
from reports.ask import Ask
from reports.choosing import with_outcomes
from reports.measuring import timing
from reports.sources import Source

# By group and name: the label, the default, the least and the most. Shares are percentages.
NUMBERS: dict[str, dict[str, tuple[str, float, float, float]]] = {
    "The design": {
        "annotators": ("Annotators an arm", 10, 2, 10_000),
        "items": ("Items", 400, 10, 10_000_000),
        "labels_per_item": ("Labels an item", 3, 2, 1000),
    },
    "Guesses, in percent": {
        "accuracy": ("Accuracy", 80, 50, 100.0),
        "effect": ("Effect on accuracy", 10, -50, 50.0),
        "spread": ("SD between people", 9, 0, 30.0),
        "prevalence": ("Truly “yes”", 50, 1, 99.0),
    },
    "The cost": {
        "seconds": ("Seconds a label", 20, 0, 86_400.0),
        "minutes_to_start": ("Minutes to start", 3, 0, 600.0),
        "pay": ("Pay an hour", 12, 0, 1_000_000.0),
        "fee": ("Platform's fee, %", 33, 0, 100.0),
    },
}
FEWEST_PILOT_ITEMS = 20
GUESSES = "The guesses and the time start as placeholders. A small pilot replaces most of them."


def read_plan(ask: Ask) -> tuple[dict[str, Any], str]:
    """The numbers, and a sentence on where their defaults come from."""
    study, (known, origin) = ask.study, _from_pilot(ask)
    known["labels_per_item"] = k = max(study.labels_per_item, 2)
    known["items"] = items = max(study.dataset.n_items, 10) if study.dataset else 400
    people = people_needed(study) if study.tasks_per_participant else known.get("annotators", 10)
    known["annotators"] = min(max(people, k, FEWEST_RATERS), items * k, 10_000)
    plan = {}
    with ask.together():
        for group, numbers in NUMBERS.items():
            ask.heading(group)
            for name, (label, default, least, most) in numbers.items():
                plan[name] = ask.number(name, label, known.get(name, default), least, most)
    return plan, origin


def _from_pilot(ask: Ask) -> tuple[dict[str, Any], str]:
    """From the group of raters that agrees least, since the effect is added to it."""
    groups = [source for source in with_outcomes(ask.sources) if source.is_group]
    pilots = [(source, found) for source in groups if (found := _pilot(ask, source))]
    if not pilots:
        return {}, GUESSES
    source, known = min(pilots, key=lambda pilot: pilot[1]["accuracy"])
    origin = f"Accuracy and prevalence start from the labels of “{source.name}”"
    times = [found["seconds"] for _, found in pilots if "seconds" in found]
    if times:
        known["seconds"] = round(sum(times) / len(times), 1)
        origin += ", and the time from the study's own"
    return known, f"{origin}. Any label but the most frequent counts as “yes”."


def _pilot(ask: Ask, source: Source) -> dict[str, Any]:
    main = source.rubric.main_outcome if source.rubric else None
    outcome = source.outcomes.get(main or "") or next(iter(source.outcomes.values()))
    labels = ask.labels(source)
    ratings = labels.column(outcome.name).ratings(outcome)
    found = accuracy_and_prevalence(ratings)
    if found is None or ratings.n_shared_items < FEWEST_PILOT_ITEMS:
        return {}
    accuracy, prevalence = (round(100 * share) for share in found)
    room = (100 - accuracy) // 2  # simulated people can't be better than always right
    known: dict[str, Any] = {
        "annotators": ratings.n_raters,
        "accuracy": accuracy,
        "effect": min(10, room or 100 - accuracy),
        "spread": min(9, room),
        "prevalence": min(max(prevalence, 1), 99),
    }
    if seconds := timing(labels.seconds):
        known["seconds"] = min(seconds["median"], 86_400)
    return known
