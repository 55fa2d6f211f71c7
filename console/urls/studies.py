from django.urls import path

from console.views import overview

urlpatterns = [path("", overview.studies, name="studies")]
study_patterns = [path("", overview.overview, name="study")]
