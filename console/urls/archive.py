from django.urls import path

from console.views import archive

study_patterns = [
    path("export/archive/make/", archive.archive, name="study-archive"),
    path("export/archive/download/", archive.download, name="study-archive-download"),
]
urlpatterns = [
    path("archives/import/", archive.upload, name="archive-import"),
    path("archives/import/<int:job>/", archive.importing, name="archive-importing"),
]
