"""From an exception to the response that names its cause."""

from typing import Any

from django.core import exceptions as django
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from accounts.guests import NotAllowedError
from console.api.errors import FieldError, TooLarge
from criteria import AnswerError, YamlError
from tabular.errors import InputError


def respond(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case NotAllowedError():
            return Response({"detail": str(error)}, 403)
        case FieldError() | AnswerError():
            return Response({"detail": str(error), "errors": error.errors}, 400)
        case YamlError():
            places = {f"line {p.line}, column {p.column}": p.message for p in error.problems}
            return Response({"detail": str(error), "errors": places}, 400)
        case InputError() | django.TooManyFieldsSent() | django.TooManyFilesSent():
            return Response({"detail": str(error)}, 400)
        case django.RequestDataTooBig():
            error = TooLarge("The form’s fields are too large. Send the table as a file.")
        case exceptions.NotAuthenticated():
            error.detail = exceptions.ErrorDetail("Send a token: “Authorization: Bearer TOKEN”.")
    return exception_handler(error, context)
