"""Setting a study's quality checks and its care for participants."""

from django.db import transaction

from annotation.models import Study
from annotation.quality import check_quality
from annotation.studyfile import Safeguards
from tabular.errors import InputError


def safeguards_of(study: Study) -> Safeguards:
    return Safeguards(quality=study.quality_plan, care=study.care_plan)


@transaction.atomic
def set_safeguards(study: Study, safeguards: Safeguards) -> None:
    study.lock()
    if study.state != Study.State.DRAFT and safeguards.quality != study.quality_plan:
        raise InputError(
            "The study has opened, so its quality checks and exclusion rules stay as they are. "
            "Copy the study to change them."
        )
    study.quality = safeguards.quality.model_dump(exclude_defaults=True)
    study.care = safeguards.care.model_dump(exclude_defaults=True)
    check_quality(study)
    study.save(update_fields=["quality", "care"])
