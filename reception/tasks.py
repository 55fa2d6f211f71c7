from annotation import deleting
from jobs.models import Job
from jobs.registry import handler
from reception import uploads
from reception.models import Score, Scorer
from reception.scoring import moderation

deleting.DEPENDENTS.append((Score.objects.all(), "scorer"))


@handler
def moderate(job: Job) -> bool:
    scorer = Scorer.objects.filter(pk=job.params["scorer"]).first()
    return scorer is None or moderation.work(scorer, job)


@handler
def import_scores(job: Job) -> bool:
    from reception.scoring import importing

    scorer = Scorer.objects.filter(pk=job.params["scorer"]).first()
    return scorer is None or importing.work(scorer, job)


@handler
def import_threads(job: Job) -> bool:
    uploads.run_sampling(job)
    return True
