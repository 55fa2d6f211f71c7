from django.urls import path

from accounts import views

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-in/<int:pk>/<slug:token>/", views.sign_in_by_link, name="sign-in-by-link"),
    path("password/reset/", views.ask_for_reset, name="password-reset"),
]
