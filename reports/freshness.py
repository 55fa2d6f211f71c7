"""How far a report can be trusted to be up to date."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotation.models import Study
from jobs import control
from jobs.models import ACTIVE, Job
from jobs.sweep import LEASE, RESEND_AFTER
from reports.models import Report
from reports.refreshing import KIND

# Within this time, any live worker's heartbeat or sweep touches every active job.
SILENCE = max(LEASE, RESEND_AFTER) + timedelta(seconds=5)


@dataclass(frozen=True)
class Freshness:
    report: Report
    job: Job | None
    stale: bool
    may_change: bool

    @property
    def no_worker(self) -> bool:
        return bool(self.job and self.job.active and timezone.now() - self.job.alive_at > SILENCE)

    @property
    def failure(self) -> str:
        if self.job is None or self.job.active or self.job.state == Job.State.DONE:
            return ""
        return self.job.message or "It was cancelled."


def freshness_of(study: Study) -> Freshness:
    # The jobs first: one that ends meanwhile must not leave the page at rest on old figures.
    own = Q(subject=study.subject) | Q(subject__startswith=f"{study.subject}:")
    busy = Job.objects.filter(own, state__in=ACTIVE).exists()
    job = control.latest(KIND, study.subject)
    report = Report.objects.filter(study=study).first() or Report()
    stale = study.dataset_id is not None and report.stamp != study.stamp()
    return Freshness(report, job, stale, stale or busy or study.state == Study.State.OPEN)
