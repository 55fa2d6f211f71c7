from annotation import deleting
from jobs.models import Job
from jobs.registry import handler, periodic
from llm_autolabel import runs, working
from llm_autolabel.models import Call

periodic(runs.pause_orphans)
deleting.DEPENDENTS.append((Call.objects.all(), "run"))


@handler
def autolabel(job: Job) -> bool:
    return working.work(job)


@handler
def autolabel_batch(job: Job) -> bool:
    return working.work(job)
