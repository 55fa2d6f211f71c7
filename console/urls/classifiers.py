from django.urls import path

from console.views import classifiers

study_patterns = [
    path("models/classifiers/", classifiers.overview, name="study-classifiers"),
    path("models/classifiers/add/", classifiers.add, name="study-classifier-add"),
    path("models/classifiers/<int:pk>/", classifiers.rater_action, name="study-classifier"),
    path("models/trained/new/", classifiers.train, name="study-train"),
    path("models/trained/<int:pk>/", classifiers.model_action, name="study-trained"),
    path("models/trained/<int:pk>/model.zip", classifiers.download, name="study-trained-zip"),
]
