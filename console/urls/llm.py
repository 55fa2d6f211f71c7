from django.urls import path

from console.views import llm

study_patterns = [path("models/", llm.runs, name="study-models")]
