from jobs.models import Job
from jobs.registry import handler, periodic
from llm_autolabel import runs, working

periodic(runs.pause_orphans)


@handler
def autolabel(job: Job) -> bool:
    return working.work(job)


@handler
def autolabel_batch(job: Job) -> bool:
    return working.work(job)
