"""Filling a copy of a study with bots, to see all of it work before paying."""

import random
from collections.abc import Iterator

from django.db import transaction

from annotation import quotas, studies
from annotation.logbook import OPERATOR
from annotation.models import Membership, Participant, Study
from annotation.roles import Role
from annotation.simulation.bot import Bot, Manner


@transaction.atomic
def start_dry_run(study: Study) -> Study:
    """An open copy, for the same team. Only there do simulated raters count."""
    team = study.memberships.exclude(role=Role.ANNOTATOR).order_by("user__is_guest", "pk")
    first = team.filter(role=Role.OWNER)[0]
    copy = studies.copy_study(study, first.user, "dry run", by=OPERATOR)
    Membership.objects.bulk_create(
        Membership(study=copy, user_id=other.user_id, role=other.role)
        for other in team.exclude(pk=first.pk)
    )
    copy.is_demo = copy.is_dry_run = True
    if copy.recruitment == "team":  # bots have no accounts
        copy.recruitment = "link"
    copy.save(update_fields=["is_demo", "is_dry_run", "recruitment"])
    studies.open_study(copy)
    return copy


def send_bots(
    study: Study, *, most: int, careless: float, vanishing: float, seed: int
) -> Iterator[tuple[Manner, Participant]]:
    """One after another, until the study is full."""
    rng = random.Random(seed)
    manners: list[Manner] = ["careful", "careless", "vanishing"]
    for manner in rng.choices(manners, [1 - careless - vanishing, careless, vanishing], k=most):
        if is_full(study):
            return
        yield manner, Bot(study, manner, rng).take_part()


@transaction.atomic
def is_full(study: Study) -> bool:
    return not any(quotas.has_room(arm) for arm in study.lock())
