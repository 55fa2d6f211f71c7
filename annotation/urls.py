from django.urls import path

from annotation.views import entry, work

app_name = "annotate"
urlpatterns = [
    path("work/", work.work, name="work"),
    path("live/", work.live, name="live"),
    path("", entry.entry, name="entry"),
    path("guidelines/", work.guidelines, name="guidelines"),
    path("resume/<slug:key>/", entry.resume, name="resume"),
]
