from django.urls import path

from console.views import items, labelfiles, participants, preview

study_patterns = [
    path("preview/<int:pk>/", preview.preview, name="study-preview"),
    path("preview/<int:pk>/live/", preview.live, name="study-preview-live"),
    path("preview/<int:pk>/guidelines/", preview.guidelines, name="study-preview-guidelines"),
    path("participants/", participants.participants, name="study-participants"),
    path("participants/<int:pk>/", participants.participant, name="study-participant"),
    path("participants/<int:pk>/exclude/", participants.exclude, name="study-exclude"),
    path("participants/<int:pk>/restore/", participants.restore, name="study-restore"),
    path("participants/<int:pk>/erase/", participants.erase, name="study-erase"),
    path("items/", items.items, name="study-items"),
    path("items/<int:pk>/", items.item, name="study-item"),
    path("items/labels/", labelfiles.label_files, name="study-label-files"),
    path("items/labels/match/", labelfiles.match, name="study-label-match"),
    path("items/labels/discard/", labelfiles.discard, name="study-label-discard"),
    path("items/labels/<int:pk>/remove/", labelfiles.remove, name="study-label-remove"),
]
