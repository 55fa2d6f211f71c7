"""What a datasheet says, gathered once when its gold set is sealed."""

import hashlib
from collections import Counter
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet

from agreement.vote import majority
from annotation import comprehension, roster, schedule
from annotation.ballots import Ballot
from annotation.models import ImportedSet, LabelSet, Rater
from annotation.sealing import Result
from annotation.verdicts import ESTIMATED, settlements
from reports.measuring import measure
from reports.reading import count_set_aside

Kind = LabelSet.Kind
DESIGN = ("recruitment", "labels_per_item", "attention_checks", "repeats", "practice")


def gather(result: Result, note: str) -> dict[str, Any]:
    """Agreement is measured on the very labels that were voted on."""
    ballot, ratings = result.ballot, result.ratings
    set_aside = count_set_aside(ballot.study, ballot.source)
    simulated = ballot.source.raters.filter(simulated=True).values_list("pk", flat=True)
    sizes = np.bincount(ratings.item)
    values = Counter(verdict.value for verdict in result.verdicts.values())
    return {
        "study": ballot.study.name,
        "rubric": _rubric(ballot),
        "items": _items(ballot),
        "design": _design(ballot, ratings.raters) if ballot.source.kind == Kind.PEOPLE else None,
        "file": ImportedSet.objects.filter(label_set=ballot.source)
        .values_list("file", flat=True)
        .first(),
        "note": note,
        "caveat": result.caveat,
        **_against_the_vote(result),
        "n_simulated": len(set(ratings.raters).intersection(simulated)),
        "votes_an_item": [int(sizes.min()), int(sizes.max())],
        "exclusions": _exclusions(ballot),
        "set_aside": dict(sum(set_aside.values(), Counter[str]())),
        "n_researchers": _researchers(result),
        "distribution": [[value, values[value]] for value in ballot.outcome.categories or ()],
        "agreement": measure(ratings, ballot.outcome),
    }


def _against_the_vote(result: Result) -> dict[str, int]:
    estimated = (each for each in result.verdicts.values() if each.status == ESTIMATED)
    pairs = [(majority(each.votes), each.value) for each in estimated]
    return {
        "n_ties_estimated": sum(voted is None for voted, _ in pairs),
        "n_overruled": sum(voted not in (None, value) for voted, value in pairs),
    }


def _rubric(ballot: Ballot) -> dict[str, Any]:
    version = ballot.arm.rubric
    rules = (d for d in version.parsed.derived if d.name == ballot.outcome.name)
    return {
        "name": version.name,
        "version": version.number,
        "checksum": hashlib.sha256(version.source.encode()).hexdigest(),
        "followed": ballot.source.arm_id is not None,
        "rule": next(map(version.parsed.rule_text, rules), ""),
    }


def _items(ballot: Ballot) -> dict[str, Any]:
    dataset = ballot.study.dataset
    assert dataset is not None  # there are labels
    return {
        "file": str(dataset),
        "selection": dataset.selection,
        "origin": dataset.spec["items"].get("origin") or "",
        "seed": dataset.spec["items"].get("seed", 0),
        **{key: getattr(dataset, key) for key in ("checksum", "n_rows", "n_items", "n_tasks")},
    }


def _design(ballot: Ballot, raters: list[int]) -> dict[str, Any]:
    study, quality = ballot.study, ballot.study.quality_plan
    failed = ballot.arm.participants.filter(roster.FAILED_A_CHECK).values_list("rater", flat=True)
    return {key: getattr(study, key) for key in DESIGN} | {
        "n_arms": study.arms.count(),
        "n_joined": _raters(ballot).count(),
        "comprehension": len(comprehension.questions_for(ballot.arm)),
        "known_answers": schedule.known_count(study),
        "exclude_when": quality.exclude_when.model_dump(exclude_none=True),
        "n_failed_but_counted": len(set(raters).intersection(failed)),
    }


def _raters(ballot: Ballot) -> QuerySet[Rater]:
    return ballot.source.raters.filter(ballot.study.admits())


def _exclusions(ballot: Ballot) -> list[dict[str, Any]]:
    excluded = _raters(ballot).filter(excluded=True).order_by("pk")
    by_reason: dict[str, list[int]] = {}
    for _, reason, labels in excluded.values_list("pk", "exclusion_reason").annotate(
        Count("labels")
    ):
        by_reason.setdefault(" ".join(reason.split()), []).append(labels)
    return [
        {"reason": reason, "n_raters": len(labels), "n_labels": sum(labels)}
        for reason, labels in by_reason.items()
    ]


def _researchers(result: Result) -> int:
    """How many took part in settling the ties that stand settled."""
    users = set()
    for kind in (Kind.TIE_BREAK, Kind.DECISION):
        for item, user in settlements(result.ballot, kind).values_list("item", "rater__user"):
            verdict = result.verdicts.get(item)
            if verdict and verdict.status in (kind, Kind.DECISION):
                users.add(user)
    return len(users)
