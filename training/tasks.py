from jobs.models import Job
from jobs.registry import model_handler
from reception.models import Scorer
from training import scorer
from training.estimators import tasks  # noqa: F401
from training.models import Classifier, TrainedModel


@model_handler
def train_classifier(job: Job) -> bool:
    from training.distilling.running import train

    if model := TrainedModel.objects.filter(pk=job.params["model"]).first():
        train(model, job)
    return True


@model_handler
def classify(job: Job) -> bool:
    from training.labelling import work

    classifier = Classifier.objects.filter(pk=job.params["classifier"]).first()
    return classifier is None or work(classifier, job)


@model_handler
def score_with_model(job: Job) -> bool:
    found = Scorer.objects.filter(pk=job.params["scorer"]).first()
    return found is None or scorer.work(found, job)
