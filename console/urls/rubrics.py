from django.urls import path

from console.views import editor, rubrics

urlpatterns = [
    path("rubrics/", rubrics.rubrics, name="rubrics"),
    path("rubrics/new/", editor.new, name="rubric-new"),
    path("rubrics/upload/", rubrics.upload, name="rubric-upload"),
    path("rubrics/live/", editor.live, name="rubric-live"),
    path("rubrics/built-in/<slug:name>/", editor.builtin, name="rubric-builtin"),
    path("rubrics/<int:pk>/", editor.edit, name="rubric"),
    path("rubrics/<int:pk>/download/", rubrics.download, name="rubric-download"),
]
