from django.urls import path

from console.views import estimators

study_patterns = [
    path("reports/estimators/", estimators.estimator_list, name="study-estimators"),
    path("reports/estimators/<int:pk>/", estimators.estimator_action, name="study-estimator"),
    path("reports/estimators/try/", estimators.try_message, name="study-estimate"),
]
