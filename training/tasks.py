from jobs.models import Job
from jobs.registry import model_handler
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
