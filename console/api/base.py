"""What all endpoints share: rights, checked input, and their description in the schema."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import wraps
from typing import Any, TypeVar, get_type_hints

from django.db.models import Model, QuerySet
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.guests import check_not_guest
from accounts.models import User
from annotation.logbook import Action, Actor, Via, record
from annotation.models import LogEntry, Study
from annotation.roles import Right
from annotation.studyfile import Strict
from annotation.views.pages import absolute
from console.access import researcher, study_for
from console.api.errors import ErrorSerializer
from console.api.parsing import check_texts, validated

Method = Callable[..., HttpResponseBase]
M = TypeVar("M", bound=Model)

FILE = {(200, "*/*"): OpenApiTypes.ANY}
LOGGED_EVERY = timedelta(minutes=10)
NOTHING = {204: None}


class Endpoint(APIView):
    @property
    def user(self) -> User:
        return researcher(self.request)

    @property
    def actor(self) -> Actor:
        return Actor(self.user, Via.API)

    def log_reading(self, study: Study, rows: str) -> None:
        """Paging through a table is an export. One entry stands for the pages that follow."""
        what, since = f"{rows}, by pages", timezone.now() - LOGGED_EVERY
        recent = LogEntry.objects.filter(logbook__study=study, at__gt=since)
        if not recent.filter(who=self.user.username, what=what).exists():
            record(study, self.actor, Action.EXPORT, what)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


def operation(
    name: str,
    right: Right | None,
    responses: Mapping[Any, Any],
    *,
    spends: str = "",
    request: Any = None,
    parameters: tuple[OpenApiParameter, ...] = (),
) -> Callable[[Method], Method]:
    """Declare an endpoint's method. With a `right`, it gets the `study` that the address names.

    One that `spends` what all studies share is closed to guests, who are told of it in these words.
    Its arguments `query` and `body` are filled with the pydantic models that they are annotated
    with. The first paragraph of its docstring is its summary in the schema.
    """

    def declare(method: Method) -> Method:
        hints = get_type_hints(method)
        query, body = hints.get("query", Strict), hints.get("body")

        @wraps(method)
        def checked(self: Endpoint, request: Request, **arguments: Any) -> HttpResponseBase:
            check_texts(arguments)
            if right:
                arguments["study"] = study_for(self.user, arguments.pop("slug"), right)
            if spends:
                check_not_guest(self.user, spends)
            asked = validated(query, request.query_params)
            if "query" in hints:
                arguments["query"] = asked
            if body:
                arguments["body"] = validated(body, request.data)
            return method(self, **arguments)

        summary, _, more = (method.__doc__ or "").partition("\n\n")
        needs = f"Needs the right to **{right}**." if right else ""
        return extend_schema(
            operation_id=name,
            summary=summary.removesuffix("."),
            description="\n\n".join(filter(None, [" ".join(more.split()), needs])) or summary,
            tags=[method.__module__.rpartition(".")[2]],
            parameters=[*parameters, *_parameters(query)],
            request=request or body,
            responses={**responses, "4XX": ErrorSerializer},
        )(checked)

    return declare


def one(rows: QuerySet[M], what: str, **lookup: Any) -> M:
    """The row, or a 404 that names it."""
    if (found := rows.filter(**lookup).first()) is None:
        raise NotFound(f"There is no {what} {', '.join(map(str, lookup.values()))} here.")
    return found


def link(request: Request, name: str, *arguments: Any) -> str:
    return absolute(request, reverse(f"api:{name}", args=arguments))


def _parameters(query: type[BaseModel]) -> list[OpenApiParameter]:
    described = query.model_json_schema().get("properties", {})
    return [
        OpenApiParameter(name, _plain(schema), description=schema.get("description", ""))
        for name, schema in described.items()
    ]


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """A query has no null: a parameter is left out."""
    left_out = ("anyOf", "title", "description")
    own = {key: value for key, value in schema.items() if key not in left_out and value is not None}
    return {**schema.get("anyOf", [{}])[0], **own}
