from django.urls import path

from console.views import llm, llm_run

study_patterns = [
    path("models/", llm.runs, name="study-models"),
    path("models/new/", llm.new_run, name="study-run-new"),
    path("models/<int:pk>/", llm_run.run, name="study-run"),
    path("models/<int:pk>/control/", llm_run.control, name="study-run-control"),
    path("models/<int:pk>/items/<int:item>/", llm_run.calls, name="study-run-calls"),
]
