"""A study's LLM runs."""

from django.http import HttpRequest, HttpResponse


def runs(request: HttpRequest, slug: str) -> HttpResponse:
    return HttpResponse(status=404)
