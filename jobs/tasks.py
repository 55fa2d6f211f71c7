import logging

from celery import shared_task

from jobs.models import Job
from jobs.registry import queue_of
from jobs.running import run_step

logger = logging.getLogger(__name__)


@shared_task(name="jobs.step")  # type: ignore[untyped-decorator]
def step(job_id: int) -> None:
    try:
        # The next step goes to the back of the queue, so that a long job starves nothing.
        if run_step(job_id):
            send(job_id)
    except Exception:  # Celery's own report would not say which job it was
        logger.exception("Job %s was cut off, and waits for the sweep", job_id)


def send(job_id: int) -> None:
    kind = Job.objects.filter(pk=job_id).values_list("kind", flat=True).first()
    try:
        step.apply_async([job_id], queue=queue_of(kind or ""))
    except Exception as error:  # each transport has errors of its own
        logger.warning("The broker is away, so job %s waits: %s", job_id, type(error).__name__)
