from django.urls import path

from recruitment import views

app_name = "prolific"
urlpatterns = [
    path("s/<slug:token>/", views.entry),  # ahead of annotation's, to which it hands other studies
    path("s/<slug:token>/stop/", views.stop, name="stop"),
    path("prolific/webhook/", views.webhook, name="webhook"),
]
