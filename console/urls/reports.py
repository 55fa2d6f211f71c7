from django.urls import path

from console.views import diagnosis, followup, reports

study_patterns = [
    path("examples/<int:label_set>/<int:item>/", diagnosis.add_example, name="study-example"),
    path("variants/<int:label_set>/", diagnosis.save_variant, name="study-variant"),
    path("follow-up/", followup.follow_up, name="study-follow-up"),
    path("reports/", reports.report, name="study-agreement"),
    path("reports/<slug:page>/", reports.report, name="study-report"),
    path("reports/<slug:page>/recompute/", reports.recompute),
    path("reports/<slug:page>/figures.json", reports.figures),
    path("reports/<slug:page>/plots/<slug:name>.svg", reports.picture),
    path("reports/<slug:page>/<slug:name>.<slug:format>", reports.download),
]
