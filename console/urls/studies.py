from django.urls import path

from console.views import importing, overview, safeguards, settings, studies, threads

urlpatterns = [
    path("", studies.studies, name="studies"),
    path("studies/new/", studies.new, name="study-new"),
]
study_patterns = [
    path("", overview.overview, name="study"),
    path("fill/", overview.fill, name="study-fill"),
    *(path(f"{v}/", overview.move, {"verb": v}, name=f"study-{v}") for v in overview.MOVES),
    path("copy/", overview.copy, name="study-copy"),
    path("delete/", overview.delete, name="study-delete"),
    path("import/", importing.items_import, name="study-import"),
    path("import/upload/", importing.upload, name="study-upload"),
    path("import/progress/", importing.progress, name="study-import-progress"),
    path("import/cancel/", importing.cancel, name="study-import-cancel"),
    path("import/discard/", importing.discard, name="study-import-discard"),
    path("import/threads/", threads.sample, name="study-threads"),
    path("import/threads/progress/", threads.progress, name="study-threads-progress"),
    path("import/threads/cancel/", threads.cancel, name="study-threads-cancel"),
    path("settings/", settings.settings, name="study-settings"),
    path("settings/safeguards/", safeguards.safeguards, name="study-safeguards"),
    path("settings/study.yaml", settings.study_file, name="study-file"),
    path("settings/arms/", settings.add_arm, name="study-arm-add"),
    path("settings/arms/<int:pk>/rubric/", settings.change_rubric, name="study-arm-rubric"),
    path("settings/arms/<int:pk>/remove/", settings.remove_arm, name="study-arm-remove"),
]
