"""Annotators with an account. The study's link finds their place by who is signed in, and gives
them the same cookie as anyone, so that saving a page reads neither session nor team."""

from typing import NamedTuple

from django.db.models import QuerySet

from accounts.models import User
from annotation.joining import new_key
from annotation.models import Membership, Participant, Study
from annotation.roles import Right, Role, roles_with


class Work(NamedTuple):
    study: Study
    participant: Participant | None


def places_of(user: User) -> QuerySet[Membership]:
    """Where they label by name. Under an open link, a researcher is anyone."""
    places = user.memberships.filter(
        study__in=Study.objects.live(), role__in=roles_with(Right.LABEL)
    )
    return places.filter(role=Role.ANNOTATOR) | places.filter(study__recruitment="team")


def participants_of(user: User) -> QuerySet[Participant]:
    return Participant.objects.filter(rater__user=user)


def work_of(user: User) -> list[Work]:
    own = {each.arm.study_id: each for each in participants_of(user).select_related("arm")}
    places = places_of(user).select_related("study").order_by("-study")
    return [Work(place.study, own.get(place.study_id)) for place in places]


def unseat(people: QuerySet[Participant]) -> None:
    """Their cookies stop working, in every browser. Only the study's link gives a new one."""
    for pk in people.values_list("pk", flat=True):
        Participant.objects.filter(pk=pk).update(key=new_key())
