"""What the pages and the API both do to a study, with the checks before it and the entry in the
log. The caller has checked the right."""

from django.db import transaction

from annotation import deleting, exclusion, leaving, roster
from annotation.logbook import Action, Actor, record
from annotation.models import Participant, Study
from annotation.roles import Role
from llm_autolabel.runs import check_no_batches
from recruitment.debts import check_settled
from recruitment.launching import check_can_delete


@transaction.atomic
def exclude(person: Participant, reason: str, by: Actor) -> tuple[int, int]:
    """How many tasks reopened, and on how many others' surplus work took their place."""
    counts = roster.exclude(person, reason)
    record(person.arm.study, by, Action.EXCLUDE, f"participant {person}")
    return counts


@transaction.atomic
def restore(person: Participant, by: Actor) -> int:
    """How many of their tasks are surplus."""
    surplus = exclusion.restore(person)
    record(person.arm.study, by, Action.RESTORE, f"participant {person}")
    return surplus


@transaction.atomic
def erase(person: Participant, by: Actor, *, waived: bool = False) -> None:
    study = person.arm.study
    check_settled(study, by.user, person, waived=waived)
    leaving.erase(person)
    record(study, by, Action.DELETE, f"participant {person}, with all of their answers")


@transaction.atomic
def delete_study(study: Study, by: Actor, *, waived: bool = False) -> None:
    check_can_delete(study)
    check_no_batches(study)
    check_settled(study, by.user, waived=waived)
    deleting.delete_study(study)
    record(study, by, Action.DELETE, "the study")
    owners = study.memberships.filter(role=Role.OWNER).values_list("user", flat=True)
    study.logbook.keepers.set(owners)
