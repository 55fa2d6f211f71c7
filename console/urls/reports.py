from django.urls import path

from console.views import reports

study_patterns = [
    path("reports/", reports.report, name="study-agreement"),
    path("reports/<slug:page>/", reports.report, name="study-report"),
    path("reports/<slug:page>/recompute/", reports.recompute),
    path("reports/<slug:page>/figures.json", reports.figures),
    path("reports/<slug:page>/plots/<slug:name>.svg", reports.picture),
    path("reports/<slug:page>/<slug:name>.<slug:format>", reports.download),
]
