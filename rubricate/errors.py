"""The page for a request that failed. It must work without the database."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from jobs.outages import disk_is_full, is_outage


@never_cache
def server_error(request: HttpRequest) -> HttpResponse:
    """An annotator gets back what they sent, as a form that sends it again."""
    error = sys.exception()
    status, headers = (503, {"Retry-After": "5"}) if is_outage(error) else (500, {})
    if request.path.startswith("/api/"):
        detail = "The server is not available just now." if is_outage(error) else "Server error."
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    for_annotator = request.path.startswith("/s/")
    context = {
        "sent": list(request.POST.lists()) if for_annotator else [],
        "outage": is_outage(error),
        "disk_is_full": disk_is_full(error) and not for_annotator,
    }
    return HttpResponse(render_to_string("500.html", context), status=status, headers=headers)
