"""The OpenAPI schema."""

from functools import cache
from typing import Any

from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from console.api.routes import ROUTES
from console.api.urls import view_named


@cache
def schema() -> dict[str, Any]:
    patterns = [path(f"api/{route}", view_named(view)) for route, _, view in ROUTES]
    return dict(SchemaGenerator(patterns=patterns).get_schema(public=True))  # type: ignore[no-untyped-call]


class Schema(APIView):
    authentication_classes = permission_classes = throttle_classes = ()

    def get(self, request: Request) -> Response:
        return Response(schema())
