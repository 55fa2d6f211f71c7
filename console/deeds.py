"""What pages, the API and commands do to a study, with the checks before it and the entry in the
log. The caller has checked the right."""

from django.db import transaction

from annotation import deleting, exclusion, leaving, roster, studies
from annotation.labelimport import sets
from annotation.logbook import Action, Actor, record
from annotation.models import Arm, LabelSet, Participant, Study
from annotation.roles import Role
from llm_autolabel import runs
from llm_autolabel.models import Run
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


def remove_set(study: Study, label_set: LabelSet, by: Actor, *, wait: bool = False) -> None:
    what = f"the imported labels “{label_set}”"
    sets.remove_set(study, label_set, wait=wait)
    record(study, by, Action.DELETE, what)


def remove_arm(arm: Arm, by: Actor) -> None:
    studies.remove_arm(arm)
    record(arm.study, by, Action.DELETE, f"the arm “{arm}”")


def delete_run(run: Run, by: Actor) -> None:
    study, what = run.study, f"the LLM run “{run.name}”"
    runs.delete(run)
    record(study, by, Action.DELETE, what)


@transaction.atomic
def delete_study(study: Study, by: Actor, *, waived: bool = False) -> None:
    check_can_delete(study)
    runs.check_no_batches(study)
    check_settled(study, by.user, waived=waived)
    deleting.delete_study(study)
    record(study, by, Action.DELETE, "the study")
    owners = study.memberships.filter(role=Role.OWNER).values_list("user", flat=True)
    study.logbook.keepers.set(owners)
