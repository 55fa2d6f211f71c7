"""Inviting people to a study, and changing their roles. The caller has checked the right."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from accounts.tokens import digest
from annotation import named
from annotation.logbook import Action, Actor, record
from annotation.models import Invitation, Membership, Study
from annotation.roles import RIGHTS, Right, Role
from tabular.errors import InputError

INVITATION_LASTS = timedelta(days=7)
MAX_OPEN_INVITATIONS = 200


@transaction.atomic
def invite(study: Study, role: str, by: Actor, *, count: int = 1, note: str = "") -> list[str]:
    """The paths of new links. Only their digests are kept, so they can't be shown again."""
    study.lock()
    _check_fits(study, role)
    study.invitations.filter(expires_at__lte=timezone.now()).delete()
    if study.invitations.count() + count > MAX_OPEN_INVITATIONS:
        raise InputError(f"A study can have at most {MAX_OPEN_INVITATIONS} unused invitations.")
    keys, until = [secrets.token_hex(20) for _ in range(count)], timezone.now() + INVITATION_LASTS
    for key in keys:
        study.invitations.create(
            role=role, note=note, digest=digest(key), invited_by=by.user, expires_at=until
        )
    people = "someone" if count == 1 else f"{count} people"
    record(study, by, Action.TEAM, f"invited {people} as {_words(role)}")
    return [reverse("invitation", args=[key]) for key in keys]


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(study__in=Study.objects.live(), expires_at__gt=timezone.now())


def find_invitation(key: str) -> Invitation | None:
    found = open_invitations().filter(digest=digest(key))
    return found.select_related("study", "invited_by").first()


@transaction.atomic
def accept(invitation: Invitation, by: Actor) -> None:
    """A member keeps their role and leaves the link unused, as when an owner tries it."""
    assert by.user is not None
    study = invitation.study
    study.lock()  # two people race for one link
    if study.memberships.filter(user=by.user).exists():
        return
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has just been used or cancelled.")
    _check_fits(study, invitation.role)
    study.memberships.create(user=by.user, role=invitation.role)
    record(study, by, Action.TEAM, f"joined as {_words(invitation.role)}")


@transaction.atomic
def set_role(study: Study, user: User, role: str, by: Actor) -> None:
    study.lock()  # two owners race to demote each other
    if study.memberships.filter(user=user, role=role).exists():
        return
    _check_fits(study, role)
    Membership.objects.update_or_create(study=study, user=user, defaults={"role": role})
    _take_back(study, user, keeping=RIGHTS[role])
    record(study, by, Action.TEAM, f"made {user} {_words(role)}")


@transaction.atomic
def remove(study: Study, user: User, by: Actor) -> None:
    """Their labels stay, and count."""
    study.lock()
    if not study.memberships.filter(user=user).delete()[0]:
        raise InputError(f"{user} is not in the team of “{study}”.")
    _take_back(study, user, keeping=frozenset())
    _leave_dry_runs(study, user)
    record(study, by, Action.TEAM, "left" if user == by.user else f"removed {user}")


def _leave_dry_runs(study: Study, user: User) -> None:
    """A dry run takes over its study's team, and shows the same items."""
    theirs = Study.objects.live().filter(dataset=study.dataset_id or 0, memberships__user=user)
    if theirs.filter(is_dry_run=False).exists():
        return
    owner = study.memberships.filter(role=Role.OWNER).earliest("pk").user
    for copy in theirs:
        copy.memberships.filter(user=user).delete()
        if not copy.memberships.filter(role=Role.OWNER).exists():
            copy.memberships.update_or_create(user=owner, defaults={"role": Role.OWNER})
        _take_back(copy, user, keeping=frozenset())


@transaction.atomic
def disable(user: User) -> None:
    """Shut an account out of the whole server. Its studies, roles and labels stay."""
    others = Membership.objects.filter(role=Role.OWNER, user__is_active=True).exclude(user=user)
    owned = Study.objects.of(user, Right.OWN).order_by("pk")
    for study in owned:
        study.lock()
    if orphans := owned.exclude(pk__in=others.values("study")):
        slugs = ", ".join(study.slug for study in orphans)
        raise InputError(
            f"{user} is the only owner of: {slugs}. "
            "Give each another first: rubricate team set STUDY NAME owner"
        )
    # A new hash ends their sessions and links for good, also if they are enabled again.
    User.objects.filter(pk=user.pk).update(is_active=False, password=make_password(None))
    user.api_tokens.all().delete()
    Invitation.objects.filter(invited_by=user).delete()
    named.unseat(named.participants_of(user))


def _take_back(study: Study, user: User, keeping: frozenset[Right]) -> None:
    if not study.memberships.filter(role=Role.OWNER, user__is_active=True).exists():
        raise InputError("A study needs an owner. Make someone else an owner first.")
    if Right.OWN not in keeping:  # or they could come back by a link of their own
        study.invitations.filter(invited_by=user).delete()
    if Right.LABEL not in keeping:
        named.unseat(named.participants_of(user).filter(arm__study=study))


def _check_fits(study: Study, role: str) -> None:
    if role == Role.ANNOTATOR and study.recruitment == "prolific":
        raise InputError("Only people from Prolific can label in this study.")


def _words(role: str) -> str:
    return Role(role).label.lower()
