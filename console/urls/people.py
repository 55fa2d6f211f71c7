from django.urls import path

from console.views import items, participants, preview

study_patterns = [
    path("preview/<int:pk>/", preview.preview, name="study-preview"),
    path("preview/<int:pk>/live/", preview.live, name="study-preview-live"),
    path("preview/<int:pk>/guidelines/", preview.guidelines, name="study-preview-guidelines"),
    path("participants/", participants.participants, name="study-participants"),
    path("participants/<int:pk>/", participants.participant, name="study-participant"),
    path("participants/<int:pk>/exclude/", participants.exclude, name="study-exclude"),
    path("participants/<int:pk>/restore/", participants.restore, name="study-restore"),
    path("items/", items.items, name="study-items"),
    path("items/<int:pk>/", items.item, name="study-item"),
]
