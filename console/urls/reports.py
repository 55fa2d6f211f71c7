from django.urls import path

from console.views import diagnosis, followup, reception, reports

study_patterns = [
    path("examples/<int:label_set>/<int:item>/", diagnosis.add_example, name="study-example"),
    path("variants/<int:label_set>/", diagnosis.save_variant, name="study-variant"),
    path("follow-up/", followup.follow_up, name="study-follow-up"),
    path("reports/scorers/", reception.scorer_list, name="study-scorers"),
    path("reports/scorers/<int:pk>/", reception.scorer_action, name="study-scorer"),
    path("messages.<slug:format>", reception.download, name="study-messages"),
    path("messages/send/", reception.send, name="study-messages-send"),
    path("reports/", reports.report, name="study-agreement"),
    path("reports/<slug:page>/", reports.report, name="study-report"),
    path("reports/<slug:page>/recompute/", reports.recompute),
    path("reports/<slug:page>/figures.json", reports.figures),
    path("reports/<slug:page>/plots/<slug:name>.svg", reports.picture),
    path("reports/<slug:page>/<slug:name>.<slug:format>", reports.download),
]
