"""Admitting someone who has consented, and choosing their arm."""

import random
import secrets
from collections.abc import Iterable
from itertools import count

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from accounts.models import User
from annotation import quotas, schedule
from annotation.models import Arm, Assignment, Participant, Rater, Study


def new_key() -> str:
    return secrets.token_hex(16)


@transaction.atomic
def join(study: Study, key: str, user: User | None = None) -> Participant:
    """The participant with that account or else that key, made if new: consent sent twice admits
    one person."""
    arms = study.lock()
    same = Q(rater__user=user) if user else Q(key=key)
    if known := Participant.objects.filter(same, arm__study=study).first():
        return known
    with_room = [arm for arm in arms if quotas.has_room(arm)]
    arm = _emptiest(study, with_room or arms)
    rubric = arm.rubric.parsed
    plan = schedule.draw_plan(study, rubric)
    extra_pages = sum(
        kind != Assignment.Kind.PRACTICE and schedule.own_page(kind, rubric) for _, kind in plan
    )
    return Participant.objects.create(
        arm=arm,
        rater=Rater.objects.create(
            label_set_id=arm.label_set_id, name=free_name(arms, user), user=user
        ),
        key=new_key() if user else key,
        plan=plan,
        practice_pages=sum(kind == Assignment.Kind.PRACTICE for _, kind in plan),
        tasks_wanted=study.tasks_per_participant,
        pages_wanted=min(study.tasks_per_participant or study.n_tasks, study.n_tasks) + extra_pages,
        ending="" if with_room else Participant.Ending.NOTHING_LEFT,
    )


def free_name(arms: Iterable[Arm], user: User | None = None) -> str:
    """Theirs, or the next pseudonym. An arm whose people were all erased can be removed, which
    leaves a gap."""
    raters = Rater.objects.filter(label_set__in=[arm.label_set_id for arm in arms])
    if user:
        names = (f"{user} ({n})" if n > 1 else str(user) for n in count(1))
    else:
        names = (f"P{number:03}" for number in count(raters.count() + 1))
    return next(name for name in names if not raters.filter(name=name).exists())


def _emptiest(study: Study, arms: list[Arm]) -> Arm:
    """A random one of the arms with the fewest people who have finished or are still at work.

    Those who drop out or are excluded stop counting, so the next arrivals replace them.
    """
    finished = ~Q(ending="") & Q(tasks_done__gt=0)
    at_work = Q(ending="", seen_at__gt=timezone.now() - study.lease)
    counting = Participant.objects.filter(finished | at_work, arm__in=arms, rater__excluded=False)
    counts = dict(counting.values_list("arm").annotate(Count("pk")))
    return min(arms, key=lambda arm: (counts.get(arm.pk, 0), random.random()))
