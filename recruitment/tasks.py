from jobs.models import Job
from jobs.registry import handler, periodic
from recruitment import following

periodic(following.start_where_due)


@handler
def follow_prolific(job: Job) -> bool:
    return following.step(job)
