from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")


handler500 = "rubricate.errors.server_error"
urlpatterns = [
    path("", include("recruitment.urls")),
    path("s/<slug:token>/", include("annotation.urls")),
    path("healthz", healthz),
    path("", include("accounts.urls")),
    path("", include("console.urls")),
]
