from django.urls import path

from console.views import overview

study_patterns = [
    path("gold/", overview.overview, name="study-gold"),
    path("export/", overview.overview, name="study-export"),
]
