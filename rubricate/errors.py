"""The page for a request that failed. It must work without the database."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from jobs.outages import disk_is_full, is_outage


@never_cache
def server_error(request: HttpRequest) -> HttpResponse:
    """An annotator gets back what they sent, as a form that sends it again."""
    error = sys.exception()
    for_annotator = request.path.startswith("/s/")
    context = {
        "sent": list(request.POST.lists()) if for_annotator else [],
        "outage": is_outage(error),
        "disk_is_full": disk_is_full(error) and not for_annotator,
    }
    page = render_to_string("500.html", context)
    if is_outage(error):
        return HttpResponse(page, status=503, headers={"Retry-After": "5"})
    return HttpResponse(page, status=500)
