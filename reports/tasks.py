from annotation.models import Study
from jobs.models import Job
from jobs.registry import handler, periodic
from reports import refreshing


@periodic
def refresh_stale_reports() -> None:
    refreshing.start_where_due(Study.objects.all())


@handler
def compute_agreement(job: Job) -> bool:
    refreshing.recompute(job)
    return True
