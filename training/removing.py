"""Removing a trained model or a classifier, as a researcher asks for it."""

from django.db import transaction

from annotation import logbook
from annotation.models import Study
from tabular.errors import pick
from training import classifiers
from training.distilling import starting
from training.models import Classifier, TrainedModel


def find(study: Study, name: str) -> TrainedModel | Classifier:
    """A trained model stands for its rater too."""
    found: list[TrainedModel | Classifier] = [*study.classifiers.all(), *study.trained_models.all()]
    by_name = {each.name: each for each in found}
    return pick(name, by_name, f"“{study}” has no classifier")


@transaction.atomic
def remove(found: TrainedModel | Classifier, by: logbook.Actor) -> None:
    if isinstance(found, TrainedModel):
        starting.remove(found)
    else:
        classifiers.remove(found)
    logbook.record(found.study, by, logbook.Action.DELETE, f"the classifier “{found}”")
