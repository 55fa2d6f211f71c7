"""Sorting raters into demographic groups, and hiding those that would give someone away."""

import re
from collections.abc import Mapping

SMALLEST = 5
AGE_BANDS = {60: "60 and over", 45: "45 to 59", 30: "30 to 44", 0: "18 to 29"}

Groups = dict[str, frozenset[int]]


def shown_groups(people: Mapping[int, Mapping[str, str]]) -> dict[str, Groups]:
    """For each column, the groups of one arm's raters that may be shown, the largest first.

    Subtracting one group from another gives the figures of the difference. So no difference may
    be a small group either: not the arm less all its shown groups, and not two groups of
    different columns, such as those born in a country and those who live there.
    """
    everyone = frozenset(people)
    told: list[frozenset[int]] = []
    shown = {}
    for column in sorted({column for answers in people.values() for column in answers}):
        groups = _groups(people, column)
        kept = {
            name: group
            for name, group in groups.items()
            if len(group) >= SMALLEST and not any(_nearly(group, other) for other in told)
        }
        # Those who gave no answer have nothing to give away.
        while (
            kept and len(kept) < len(groups) and len(everyone.difference(*kept.values())) < SMALLEST
        ):
            kept.popitem()
        shown[column] = kept
        told += [part for group in kept.values() for part in (group, everyone - group)]
        told.append(everyone.difference(*kept.values()))
    return shown


def _groups(people: Mapping[int, Mapping[str, str]], column: str) -> Groups:
    members: dict[str, set[int]] = {}
    spelling: dict[str, str] = {}
    for rater, answers in people.items():
        if answer := answers.get(column):
            name = _band(answer) if column.casefold() == "age" else answer
            members.setdefault(spelling.setdefault(name.casefold(), name), set()).add(rater)
    order = sorted(members, key=lambda name: (-len(members[name]), name))
    return {name: frozenset(members[name]) for name in order}


def _band(age: str) -> str:
    if years := re.fullmatch(r"(\d{1,3})([.,]0+)?", age):
        return next(band for least, band in AGE_BANDS.items() if int(years[1]) >= least)
    return age


def _nearly(one: frozenset[int], other: frozenset[int]) -> bool:
    nested = one < other or other < one
    return nested and bool(one and other) and len(one ^ other) < SMALLEST
