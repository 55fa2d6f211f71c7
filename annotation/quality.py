"""Whether a study's quality checks fit its arms, so that all are judged alike."""

from annotation.models import Arm, Study
from annotation.schedule import known_count
from annotation.studyfile import KnownAnswer
from tabular.errors import InputError, did_you_mean


def check_quality(study: Study) -> None:
    quality = study.quality_plan
    arms = {arm.name: arm for arm in study.arms.select_related("rubric")}
    for number, question in enumerate(quality.comprehension, 1):
        place = f"Comprehension question {number}"
        if question.arm is not None and question.arm not in arms:
            hint = did_you_mean(question.arm, arms)
            raise InputError(f"{place} is for “{question.arm}”, which is no arm. {hint}")
        if len({question.right, *question.wrong}) <= len(question.wrong):
            raise InputError(f"{place} lists one answer twice.")
    for number, known in enumerate(quality.known_answers, 1):
        for arm in arms.values():
            try:
                _check_known(known, arm)
            except InputError as error:
                raise InputError(f"Known answer {number}, in “{arm}”: {error}") from error
    if known_count(study) > len(quality.known_answers):
        raise InputError(
            f"Each participant is to get {known_count(study)} known answers, and the study has "
            f"{len(quality.known_answers)}."
        )


def check_rules_can_apply(study: Study) -> None:
    rules = study.quality_plan.exclude_when
    for limit, given, noun in [
        (rules.failed_checks, study.attention_checks, "attention checks"),
        (rules.wrong_known_answers, known_count(study), "known answers"),
    ]:
        if limit and limit > given:
            raise InputError(
                f"A rule excludes those who miss {limit} of their {noun}, but each participant "
                f"gets {given}."
            )
    if rules.changed_repeats and not study.repeats:
        raise InputError(
            "A rule excludes those who change their answers, but there are no repeats."
        )


def _check_known(known: KnownAnswer, arm: Arm) -> None:
    rubric = arm.rubric.parsed
    for field in rubric.item_fields:
        if not field.optional and not known.fields.get(field.name):
            raise InputError(f"it needs the field “{field.name}”.")
    for field in rubric.shared_fields:
        if field.name in known.fields:
            raise InputError(f"it joins a real page, and takes its “{field.name}” from there.")
    for name, cell in known.expect.items():
        if name not in rubric.outcomes:
            raise InputError(f"“{name}” is no outcome. {did_you_mean(name, rubric.outcomes)}")
        rubric.outcomes[name].parse(cell)
