"""How full studies are, at a cost that grows with neither their items nor their labels.

Every task before an arm's `next_task` has a quota. So it is enough to count what is missing from
those, which the two small partial indexes hold: the open quotas, and the pages on people's screens.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotation import roster
from annotation.models import Arm, Assignment, Quota, Study


@dataclass(frozen=True)
class Fill:
    """An answer is one participant's finished work on one task, where it counts."""

    answers: int
    wanted: int

    @property
    def percent(self) -> int:
        """Rounded down: 100 means full."""
        return 100 * self.answers // self.wanted if self.wanted else 0

    @property
    def full(self) -> bool:
        return self.percent == 100


@dataclass(frozen=True)
class ArmFill(Fill):
    arm: Arm
    complete_tasks: int


def fill_of(studies: Iterable[Study]) -> dict[int, list[ArmFill]]:
    """Each study's arms, by its key. One query, so that the counts are of one moment."""
    open_quotas = Quota.objects.filter(arm=OuterRef("pk"), ticket__isnull=False)
    held = Assignment.objects.filter(
        arm=OuterRef("pk"), expires_at__isnull=False, kind=Assignment.Kind.TASK
    )
    is_full = Quota.objects.filter(arm=OuterRef("arm"), task=OuterRef("task"), ticket=None)
    arms = Arm.objects.filter(study__in=studies).annotate(
        target=F("study__labels_per_item"),
        n_tasks=Coalesce("study__dataset__n_tasks", 0),
        missing=_over(open_quotas, Sum(F("target") - F("taken"))) + _over(held, Count("pk")),
        unfinished=_over(open_quotas, Count("pk"))
        + _over(held.filter(Exists(is_full)), Count("task", distinct=True)),
    )
    fills = defaultdict(list)
    for arm in arms.select_related("rubric"):
        answers, wanted = arm.next_task * arm.target - arm.missing, arm.n_tasks * arm.target
        fills[arm.study_id].append(ArmFill(answers, wanted, arm, arm.next_task - arm.unfinished))
    return fills


def total(arms: list[ArmFill]) -> Fill:
    return Fill(sum(arm.answers for arm in arms), sum(arm.wanted for arm in arms))


def people_by_arm(study: Study) -> dict[int, dict[str, int]]:
    """How many have each of `roster.STANDINGS`."""
    counts: dict[int, dict[str, int]] = defaultdict(lambda: dict.fromkeys(roster.STANDINGS, 0))
    people: QuerySet[Any] = roster.participants(study).order_by()
    for arm, standing, count in people.values_list("arm", "standing").annotate(Count("pk")):
        counts[arm][standing] = count
    return counts


def people_needed(study: Study) -> int:
    """The fewest participants who can fill one arm."""
    each = min(study.tasks_per_participant or study.n_tasks, study.n_tasks)
    return math.ceil(study.n_tasks * study.labels_per_item / each) if each else 0


def _over(rows: QuerySet[Any], aggregate: Any) -> Coalesce:
    return Coalesce(Subquery(rows.values("arm").annotate(n=aggregate).values("n")), 0)
