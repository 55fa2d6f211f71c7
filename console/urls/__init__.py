from django.urls import include, path

from console.urls import gold, llm, people, prolific, reports, rubrics, studies

study_patterns = [
    *studies.study_patterns,
    *people.study_patterns,
    *prolific.study_patterns,
    *llm.study_patterns,
    *reports.study_patterns,
    *gold.study_patterns,
]
urlpatterns = [
    *studies.urlpatterns,
    *rubrics.urlpatterns,
    path("studies/<str:slug>/", include(study_patterns)),
]
