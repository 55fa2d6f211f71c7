from jobs.models import Job
from jobs.registry import handler, periodic
from reports import gold, refreshing


@periodic
def refresh_stale_reports() -> None:
    refreshing.start_where_due()


@handler
def compute_report(job: Job) -> bool:
    refreshing.run(job)
    return True


@handler
def seal_gold(job: Job) -> bool:
    gold.run(job)
    return True
