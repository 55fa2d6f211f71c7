"""Every refusal has one shape: a sentence in `detail`, and in `errors` the keys at fault."""

from collections.abc import Mapping
from typing import Any

from rest_framework import exceptions, serializers

from criteria.problems import one_line
from tabular.errors import InputError

MOST_NAMED = 20


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="The cause.")

    def get_fields(self) -> dict[str, Any]:
        faults = serializers.DictField(child=serializers.CharField(), required=False)
        return super().get_fields() | {"errors": faults}  # as an attribute, the name is taken


class FieldError(InputError):
    """`errors` has a message for each key of the request that is at fault."""

    def __init__(self, errors: Mapping[str, str]) -> None:
        self.errors = {one_line(key[:200]): errors[key] for key in list(errors)[:MOST_NAMED]}
        named = (f"{key}: {text}" if key else text for key, text in self.errors.items())
        super().__init__(" ".join(named))


class TooLarge(exceptions.APIException):
    status_code = 413


class Conflict(exceptions.APIException):
    status_code = 409
