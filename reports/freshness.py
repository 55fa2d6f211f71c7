"""The best answer that there is to an ask right now, and how fresh it is."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.utils import timezone

from annotation.models import Study
from jobs import control
from jobs.models import ACTIVE, Job
from jobs.sweep import LEASE, RESEND_AFTER
from reports import refreshing
from reports.ask import Ask
from reports.document import Document
from reports.models import Report

# Within this time, any live worker's heartbeat or sweep touches every active job.
SILENCE = max(LEASE, RESEND_AFTER) + timedelta(seconds=5)


@dataclass(frozen=True)
class Answer:
    report: Report
    job: Job | None = None
    stale: bool = False
    may_change: bool = False

    @cached_property
    def document(self) -> Document | None:
        return Document.from_json(self.report.document) if self.report.document else None

    @property
    def version(self) -> str:
        computed_at = self.report.computed_at
        return f"{computed_at:%Y%m%d%H%M%S%f}" if computed_at else "none"

    @property
    def no_worker(self) -> bool:
        return bool(self.job and self.job.active and timezone.now() - self.job.alive_at > SILENCE)

    @property
    def failure(self) -> str:
        if self.job is None or self.job.active or self.job.state == Job.State.DONE:
            return ""
        return self.job.message or "It was cancelled."


def stored(ask: Ask) -> Report:
    return ask.study.reports.filter(key=ask.key).first() or Report()


def answer(ask: Ask, *, patient: bool = False, afresh: bool = False) -> Answer:
    """A small study is computed here, and a large one by a job while its old figures stand.

    A `patient` reader, such as a page's poll, lets even a small one have its rest.
    """
    # The jobs first: one that ends meanwhile must not leave the page at rest on old figures.
    study = ask.study
    busy = control.under(study.subject).filter(state__in=ACTIVE).exists()
    job = control.latest(refreshing.KIND, refreshing.subject_of(ask))
    report, stamp = stored(ask), ask.stamp()
    stale, rested = report.stamp != stamp, report.rest_until <= timezone.now()
    if afresh or (stale and (rested or not patient)):
        if ask.is_small():
            report, stale, job = refreshing.compute(ask), False, None
        elif afresh or (rested and report.tried_stamp != stamp):
            job, busy = refreshing.start(ask), True
    return Answer(report, job, stale, stale or busy or study.state == Study.State.OPEN)
