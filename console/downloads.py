"""Responses that the browser saves as a file."""

from typing import TypeVar

from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

Response = TypeVar("Response", bound=HttpResponseBase)
MARKDOWN, YAML = "text/markdown; charset=utf-8", "application/yaml; charset=utf-8"


def attached(response: Response, name: str) -> Response:
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
