from django.urls import path

from console.views import agreement

study_patterns = [
    path("agreement/", agreement.agreement, name="study-agreement"),
    path("agreement/recompute/", agreement.recompute, name="study-agreement-recompute"),
    path("agreement/figures.json", agreement.download, name="study-agreement-json"),
]
