"""Whether the items that people labelled are a random sample."""

from dataclasses import dataclass

import numpy as np
from django.utils import timezone

from agreement.ratings import Codes
from annotation.models import Assignment, Label, LabelSet
from llm_autolabel.verdicts.choosing import gold_of
from reports.ask import Ask
from reports.sources import Kind, Source

ORIGINS = {"unknown": "In some other way, or I don't know", "random": "At random"}


@dataclass(frozen=True)
class Sample:
    """`basis` says why it is random, or is not. `gaps` were drawn too, but have no label."""

    random: bool
    basis: str
    gaps: Codes


def sample_of(ask: Ask, people: Source, name: str, population: Codes) -> Sample:
    labels, gold = ask.labels(people), gold_of(people)
    column, origin = labels.column(name), gold.source if gold else people.label_set
    drawn = np.union1d(labels.item, _passed_over(ask, people, origin))
    gaps = np.intersect1d(np.setdiff1d(drawn, column.item), population)

    def is_random(basis: str) -> Sample:
        return Sample(True, basis, gaps)

    def is_not(basis: str) -> Sample:
        return Sample(False, basis, gaps)

    if ask.study.dataset and (selection := ask.study.dataset.selection):
        return is_not(f"This study's items were selected, and are no random sample. {selection}")
    if _is_conditional(ask, origin, name):
        label = people.outcomes[name].label
        return is_not(
            f"People answer “{label}” only on some items, which are no random sample. Choose an "
            "outcome that is always given."
        )
    if np.isin(population, drawn).all():
        return is_random("People were given every one of these items, so the model adds little.")
    if origin and origin.kind == Kind.PEOPLE:
        return is_random(
            "People get the tasks in the order of a seeded shuffle, so those that they have "
            "labelled so far are a random sample."
        )
    if ask.one("chosen", "The people's items were chosen", ORIGINS) == "random":
        return is_random(
            f"You have stated that the items of “{people.name}” were drawn at random from the "
            "study's. Nothing here can check that, and the estimate rests on it."
        )
    return is_not(
        f"The labels behind “{people.name}” were imported, so it is unknown how their items were "
        "chosen. If they were drawn at random from the study's, say so among the choices."
    )


def _passed_over(ask: Ask, people: Source, origin: LabelSet | None) -> Codes:
    """The items that someone skipped or walked away from, which their text may have caused."""
    gold = gold_of(people)
    until = gold.sealed_at if gold else timezone.now()
    skipped = Label.objects.filter(
        label_set=origin.pk if origin else 0, status=Label.Status.SKIPPED, created_at__lte=until
    )
    left = Assignment.objects.filter(
        arm__label_set=origin.pk if origin else 0,
        kind=Assignment.Kind.TASK,
        state=Assignment.State.LAPSED,
        shown_at__lte=until,
    )
    items = ask.study.items().filter(task__in=left.values("task"))
    found = [*skipped.values_list("item", flat=True), *items.values_list("pk", flat=True)]
    return np.array(found, np.intp)


def _is_conditional(ask: Ask, origin: LabelSet | None, name: str) -> bool:
    """Whether some of their labels lack the outcome. A gold set's voters are asked."""
    voters = next((each for each in ask.sources if each.label_set == origin), None)
    if voters is None:  # they were removed after the sealing
        return False
    labels = ask.labels(voters)
    return len(labels.column(name)) < len(labels)
