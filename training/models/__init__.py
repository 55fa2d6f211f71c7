from training.models.base import HasFolder
from training.models.classifiers import TFIDF, Classifier, TrainedModel
from training.models.estimators import Estimate, Estimator, Split

__all__ = ["TFIDF", "Classifier", "Estimate", "Estimator", "HasFolder", "Split", "TrainedModel"]
