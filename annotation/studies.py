"""Creating, setting up, opening and copying studies."""

from collections.abc import Sequence
from itertools import count

from django.db import transaction
from django.utils.text import slugify

from accounts.guests import check_not_guest
from accounts.models import User
from annotation import quotas
from annotation.logbook import Action, Actor, Via, record
from annotation.models import Arm, Dataset, LabelSet, Membership, RubricVersion, Study
from annotation.readiness import check_arms, check_ready
from annotation.roles import Role
from annotation.studyfile import Settings
from tabular.errors import InputError, did_you_mean, pick

State = Study.State


def find_study(slug: str) -> Study:
    """For commands, which act with an operator's rights."""
    studies = Study.objects.live()
    if study := studies.filter(slug=slug).first():
        return study
    if len(named := studies.filter(name=slug)) == 1:
        return named[0]
    hint = did_you_mean(slug, studies.values_list("slug", flat=True))
    raise InputError(f"There is no study “{slug}”. {hint}")


def find_arm(study: Study, name: str | None) -> Arm:
    """The arm of that name. A study's only arm needs none."""
    arms = {arm.name: arm for arm in study.arms.select_related("rubric")}
    if name is None and len(arms) == 1:
        return next(iter(arms.values()))
    if name is None:
        raise InputError(f"Name an arm with --arm: {', '.join(arms)}.")
    return pick(name, arms, f"“{study}” has no arm")


def check_name_is_free(owner: User, name: str) -> None:
    if Study.objects.of(owner).filter(name=name).exists():
        raise InputError(f"You already have a study named “{name}”. Choose another name.")


@transaction.atomic
def create_study(
    owner: User,
    settings: Settings,
    arms: Sequence[tuple[str, RubricVersion]],
    dataset: Dataset | None = None,
    *,
    is_demo: bool = False,
) -> Study:
    check_not_guest(owner, "make studies")
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)  # a double click makes one study
    check_name_is_free(owner, settings.name)
    study = Study.objects.create(
        slug=free_slug(settings.name),
        dataset=dataset,
        is_demo=is_demo,
        **settings.model_dump(include=set(Settings.model_fields)),
    )
    Membership.objects.create(study=study, user=owner, role=Role.OWNER)
    for name, rubric in arms:
        add_arm(study, name, rubric)
    return study


def settings_of(study: Study) -> Settings:
    return Settings(**{name: getattr(study, name) for name in Settings.model_fields})


@transaction.atomic
def change_settings(study: Study, settings: Settings) -> None:
    """People who have joined keep the number of tasks, checks and repeats that they began with."""
    arms = study.lock()
    if settings.name != study.name:
        for membership in study.memberships.filter(role=Role.OWNER).select_related("user"):
            check_name_is_free(membership.user, settings.name)
    if (settings.recruitment == "prolific") != (study.recruitment == "prolific"):
        if study.arms.filter(participants__isnull=False).exists():
            raise InputError(
                "People have joined, so the recruitment stays. Copy the study instead."
            )
        if study.memberships.filter(role=Role.ANNOTATOR).exists():
            raise InputError("Only people from Prolific could label. Remove the annotators first.")
    if settings.labels_per_item < study.labels_per_item and study.state != State.DRAFT:
        raise InputError("Once a study has opened, its labels per item can only go up.")
    if settings.labels_per_item > study.labels_per_item:
        for arm in arms:
            quotas.raise_target(arm, settings.labels_per_item)
    for name in Settings.model_fields:
        setattr(study, name, getattr(settings, name))
    study.save(update_fields=list(Settings.model_fields))
    _check_if_running(study)
    study.touch()


@transaction.atomic
def add_arm(study: Study, name: str, rubric: RubricVersion) -> Arm:
    arms = study.lock()
    check_arms([*((arm.name, arm.rubric.parsed) for arm in arms), (name, rubric.parsed)])
    people = LabelSet.objects.create(kind=LabelSet.Kind.PEOPLE, name=name, study=study)
    people.arm = Arm.objects.create(study=study, name=name, rubric=rubric, label_set=people)
    people.save(update_fields=["arm"])
    _check_if_running(study)
    study.touch()
    return people.arm


@transaction.atomic
def remove_arm(arm: Arm) -> None:
    if len(arm.study.lock()) == 1:
        raise InputError("A study needs an arm. Add the new one first.")
    if is_in_use(arm):
        raise InputError(f"“{arm}” has participants or labels, so it stays.")
    arm.delete()
    _check_if_running(arm.study)
    arm.study.touch()


@transaction.atomic
def change_rubric(arm: Arm, rubric: RubricVersion) -> None:
    others = [(other.name, other.rubric.parsed) for other in arm.study.lock() if other != arm]
    if is_in_use(arm):
        raise InputError(f"“{arm}” has participants or labels, so it keeps its rubric. Add an arm.")
    check_arms([*others, (arm.name, rubric.parsed)])
    Arm.objects.filter(pk=arm.pk).update(rubric=rubric)
    _check_if_running(arm.study)
    arm.study.touch()


def is_in_use(arm: Arm) -> bool:
    return arm.participants.exists() or arm.label_sets.exclude(pk=arm.label_set_id).exists()


def open_study(study: Study) -> None:
    """Open a draft, or go on with a paused or closed study."""
    with transaction.atomic():
        _move(study, State.OPEN, [State.DRAFT, State.PAUSED, State.CLOSED])
        _check_if_running(study)


def pause_study(study: Study) -> None:
    """No more pages are handed out. Those on people's screens can still be saved."""
    _move(study, State.PAUSED, [State.OPEN])


def close_study(study: Study) -> None:
    """As pausing, but participants are thanked and sent on their way."""
    _move(study, State.CLOSED, [State.OPEN, State.PAUSED])


@transaction.atomic
def copy_study(study: Study, owner: User, mark: str = "copy", *, by: Actor | None = None) -> Study:
    """A draft with the same items, arms and settings, and none of the labels given in it.

    It is logged, as done `by` the new owner on a page by default: the copy has a log of its own.
    """
    study.lock()  # or an import could replace its items, and purge them from under the copy
    taken = set(Study.objects.of(owner).values_list("name", flat=True))
    names = (f"{study.name[:85]} ({mark}{f' {n}' if n > 1 else ''})" for n in count(1))
    settings = settings_of(study).model_copy(
        update={"name": next(name for name in names if name not in taken)}
    )
    arms = [(arm.name, arm.rubric) for arm in study.arms.select_related("rubric")]
    copy = create_study(owner, settings, arms, study.dataset)
    copy.quality, copy.care = study.quality, study.care
    copy.save(update_fields=["quality", "care"])
    record(study, by or Actor(owner, Via.PAGE), Action.EXPORT, f"items to the new study “{copy}”")
    return copy


@transaction.atomic
def _move(study: Study, state: str, sources: Sequence[str]) -> None:
    study.lock()
    if study.state not in (state, *sources):
        raise InputError(f"A study that is {study.state} can't be {state}.")
    Study.objects.filter(pk=study.pk).update(state=state)
    study.state = state


def _check_if_running(study: Study) -> None:
    if study.state != State.DRAFT:
        used = RubricVersion.objects.filter(pk__in=study.arms.values("rubric"))
        list(used.select_for_update(no_key=True))  # see annotation.rubrics.revise
        check_ready(study)


def free_slug(name: str) -> str:
    stem = slugify(name, allow_unicode=True)[:80] or "study"
    taken = {"new", *Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    slugs = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(slug for slug in slugs if slug not in taken)
