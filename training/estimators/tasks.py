from jobs.models import Job
from jobs.registry import handler, model_handler, periodic
from training.estimators import questions
from training.models import Estimate, Estimator

periodic(questions.forget_old)


@model_handler
def fit_estimator(job: Job) -> bool:
    from training.estimators.running import fit

    if estimator := Estimator.objects.filter(pk=job.params["estimator"]).first():
        fit(estimator, job)
    return True


@handler
def estimate_message(job: Job) -> bool:
    from training.estimators.running import answer

    if estimate := Estimate.objects.filter(pk=job.params["estimate"]).first():
        answer(estimate, job)
    return True


@model_handler
def estimate_message_with_model(job: Job) -> bool:
    return estimate_message(job)
