from django.conf import settings

from jobs.models import ACTIVE, Job
from jobs.registry import MODEL_KINDS, periodic
from rubricate.processes import MODELS_WANTED


@periodic
def ask_for_the_models_worker() -> None:
    if Job.objects.filter(state__in=ACTIVE, kind__in=MODEL_KINDS).exists():
        (settings.HOME / MODELS_WANTED).touch()
