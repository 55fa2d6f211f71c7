"""A view is imported by its first request, so a process that serves annotators loads no DRF."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import path, re_path
from django.utils.module_loading import import_string
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from console.api.routes import ROUTES

View = Callable[..., HttpResponseBase]


@cache
def view_named(name: str) -> View:
    view: View = import_string(f"console.api.{name}").as_view()
    return view


def _lazy(name: str) -> View:
    """DRF does its own checks of sign-in and CSRF, and exempts its views from the middleware's."""

    @csrf_exempt
    @login_not_required
    def view(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        return view_named(name)(request, **arguments)

    return view


@require_safe
@login_not_required
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "console/api.html")


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    """Also for a missing slash, since clients follow a redirect with GET and lose their data."""
    detail = "There is no such address. /api/ lists them all, and most end with a slash."
    return JsonResponse({"detail": detail}, status=404)


app_name = "api"
urlpatterns = [
    path("", docs, name="docs"),
    path("schema/", _lazy("schema.Schema"), name="schema"),
    *(path(route, _lazy(view), name=name) for route, name, view in ROUTES),
    re_path("", unknown, name="unknown"),
]
