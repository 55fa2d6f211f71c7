from django.urls import URLPattern, URLResolver, include, path

from console.urls import (
    archive,
    classifiers,
    estimators,
    gold,
    llm,
    people,
    prolific,
    reports,
    rubrics,
    studies,
    team,
)

study_patterns = [
    *studies.study_patterns,
    *people.study_patterns,
    *prolific.study_patterns,
    *llm.study_patterns,
    *classifiers.study_patterns,
    *estimators.study_patterns,
    *reports.study_patterns,
    *gold.study_patterns,
    *team.study_patterns,
    *archive.study_patterns,
]
urlpatterns: list[URLPattern | URLResolver] = [
    *studies.urlpatterns,
    *rubrics.urlpatterns,
    *team.urlpatterns,
    *archive.urlpatterns,
    path("api/", include("console.api.urls")),
    path("studies/<str:slug>/", include(study_patterns)),
]
