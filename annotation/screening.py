"""Signs of careless work, and the study's rules on them. Neither has any bearing on pay."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

from annotation import roster
from annotation.ballots import as_text
from annotation.models import Label, Participant, Study
from annotation.studyfile import ExclusionRules

# Flags, for the researcher to look at. They exclude nobody.
SPEEDING = 1 / 3  # of the median pace of those who have ended in the same arm
LEAST_PEERS = 3
ONE_ANSWER_ITEMS = 20

OPENING_STEPS = 50
FIRST_LOOKS = [Label.Status.COUNTED, Label.Status.SURPLUS]


class Conduct(NamedTuple):
    failed: int
    wrong_known: int
    changed_repeats: int
    pace: float | None
    one_answer_on: int  # the number of their items, if all have the same main outcome


class Looks(NamedTuple):
    seconds: list[float]
    answers: list[object]  # on the main outcome, where it was given


def conduct_of(participant: Participant) -> Conduct:
    return conducts_of(roster.records_of([participant]))[participant.pk]


def conducts_of(records: Sequence[roster.Record]) -> dict[int, Conduct]:
    """By participant, in two queries at most."""
    people = [record.participant for record in records]
    # Those who have ended have their pace stored, so two different answers settle all the rest.
    ended = [person for person in people if person.pace is not None]
    openings = _first_looks(ended, sequence__lte=OPENING_STEPS)
    settled = {person for person in ended if len(set(openings[person.rater_id].answers)) > 1}
    given = _first_looks([person for person in people if person not in settled])
    conducts = {}
    for record, person in zip(records, people, strict=True):
        seconds, answers = given[person.rater_id]
        pace = median(seconds) if seconds else None
        conducts[person.pk] = Conduct(
            failed=record.checks["failed"],
            wrong_known=record.known["failed"],
            changed_repeats=record.consistency["of"] - record.consistency["same"],
            pace=person.pace if person in settled else pace,
            one_answer_on=len(answers) if len(set(answers)) == 1 else 0,
        )
    return conducts


def _first_looks(people: list[Participant], **lookups: int) -> dict[int, Looks]:
    """By rater, and empty for anyone else."""
    outcomes = {person.rater_id: person.arm.rubric.parsed.main_outcome for person in people}
    labels = Label.objects.filter(rater__in=outcomes, status__in=FIRST_LOOKS, **lookups)
    looks: dict[int, Looks] = defaultdict(lambda: Looks([], []))
    parsed = cache(json.loads)
    for rater, seconds, values in labels.values_list("rater", "seconds", as_text("values")):
        looks[rater].seconds.append(seconds or 0)
        if (answer := parsed(values).get(outcomes[rater])) is not None:
            looks[rater].answers.append(answer)
    return looks


def describe_rules(rules: ExclusionRules) -> dict[str, str]:
    """The rules that are set, in the words that become the reason for an exclusion."""
    wordings = {
        "failed_checks": "Failed {} or more attention checks",
        "wrong_known_answers": "Got {} or more known answers wrong",
        "changed_repeats": "Changed their answer on {} or more repeated items",
        "seconds_per_item_under": "Took a median of under {:g} seconds an item",
        "one_answer_on_items": "Gave one answer throughout, on {} or more items",
    }
    return {name: wordings[name].format(limit) for name, limit in rules if limit is not None}


def broken_rule(rules: ExclusionRules, conduct: Conduct) -> str | None:
    """The first rule that the conduct breaks."""
    counts = {
        "failed_checks": conduct.failed,
        "wrong_known_answers": conduct.wrong_known,
        "changed_repeats": conduct.changed_repeats,
        "one_answer_on_items": conduct.one_answer_on,
    }
    for name, reason in describe_rules(rules).items():
        limit = getattr(rules, name)
        too_quick = conduct.pace is not None and conduct.pace < limit
        if counts[name] >= limit if name in counts else too_quick:
            return reason
    return None


def usual_paces(study: Study) -> dict[int, float]:
    """By arm, where enough people have ended. Arms differ, since criteria take time."""
    paces: dict[int, list[float]] = {}
    ended = Participant.objects.filter(arm__study=study, pace__isnull=False)
    for arm, pace in ended.values_list("arm", "pace"):
        paces.setdefault(arm, []).append(pace or 0)
    return {arm: median(each) for arm, each in paces.items() if len(each) >= LEAST_PEERS}


def flags_of(conduct: Conduct, usual_pace: float | None) -> list[str]:
    flags = []
    if usual_pace and conduct.pace is not None and conduct.pace < SPEEDING * usual_pace:
        flags.append("Speeding")
    if conduct.one_answer_on >= ONE_ANSWER_ITEMS:
        flags.append("One answer")
    return flags
