"""Running one step of a job, under a lease."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, connection
from django.utils import timezone

from jobs.models import ACTIVE, Interrupted, Job, NotYet
from jobs.outages import has_room_again, is_outage
from jobs.presence import present
from jobs.registry import HANDLERS
from tabular.errors import InputError

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=3)
MAX_DEATHS = 5


def run_step(job_id: int) -> bool:
    """Do one step, unless someone else is at it. Returns whether there is another to do."""
    lease = secrets.token_hex(16)
    with present(lease):
        return _run_step(job_id, lease)


def _run_step(job_id: int, lease: str) -> bool:
    # Two messages for one job race here, and the conditional update lets one through.
    free = Job.objects.filter(pk=job_id, state__in=ACTIVE, lease="")
    if not free.update(state=Job.State.RUNNING, lease=lease, alive_at=timezone.now()):
        return False
    job = Job.objects.get(pk=job_id)
    job.lease = lease
    state, message = Job.State.FAILED, ""
    try:
        with _heartbeat(job):
            state = Job.State.DONE if HANDLERS[job.kind](job) else Job.State.RUNNING
    except Interrupted:
        return False
    except NotYet:
        job.update_if_held(lease="", deaths=0)
        return False
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "The server has not enough memory for it."
    except Exception as error:
        # A step that fills the disk itself would do so at each try, and stop annotators each time.
        deaths = job.deaths + 1 if has_room_again(error) else 0
        if is_outage(error) and deaths < MAX_DEATHS:
            # The sweep resumes it. A lease that ran out would count as a worker's death.
            with suppress(Error):
                job.update_if_held(lease="", deaths=deaths)
            raise
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        message = "An unexpected error stopped it. The server's log has the details."
        if deaths:
            message = "It needs more room than the server's disk has. Free some, and start again."
    except KeyboardInterrupt:
        job.update_if_held(state=Job.State.CANCELLED)
        raise
    held = job.update_if_held(state=state, message=message, lease="", deaths=0)
    return held and state == Job.State.RUNNING


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT.total_seconds()):
            with suppress(Error):  # the next beat tries again
                job.update_if_held()
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
