from django.urls import path

from annotation.views import entry, parting, work

app_name = "annotate"
urlpatterns = [
    path("work/", work.work, name="work"),
    path("live/", work.live, name="live"),
    path("", entry.entry, name="entry"),
    path("guidelines/", work.guidelines, name="guidelines"),
    path("feedback/", parting.feedback, name="feedback"),
    path("withdraw/", parting.withdraw, name="withdraw"),
    path("resume/<slug:key>/", entry.resume, name="resume"),
]
