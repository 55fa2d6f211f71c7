"""Pages that start from the keys of the last row, so that each is a few seeks in an index.

DRF's cursor keeps one key and an offset, which can't follow an index of several columns.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import inline_serializer
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.studyfile import Strict
from annotation.views.pages import absolute
from console.api.errors import FieldError

MOST_ROWS = 1000
Serializer = type[serializers.BaseSerializer[Any]]


class Paging(Strict):
    limit: int = Field(default=100, ge=1, le=MOST_ROWS, description="Rows on a page.")
    cursor: str | None = Field(
        default=None, pattern=r"^[0-9]{1,18}(\.[0-9]{1,18})*$", description="As `next` has it."
    )

    def start(self, keys: Sequence[str]) -> list[int]:
        values = [int(part) for part in self.cursor.split(".")] if self.cursor else []
        if values and len(values) != len(keys):
            raise FieldError({"cursor": "It belongs to another list."})
        return values

    def filters(self, **lookups: str) -> dict[str, Any]:
        """The parameters of these names that were given, each under its lookup."""
        given = {lookup: getattr(self, name) for name, lookup in lookups.items()}
        return {lookup: value for lookup, value in given.items() if value is not None}


@cache
def page_of(serializer: Serializer) -> dict[int, Any]:
    """A list's response, for the schema."""
    name = serializer.__name__.removesuffix("Serializer")
    fields = {"next": serializers.URLField(allow_null=True), "results": serializer(many=True)}
    return {200: inline_serializer(f"{name}Page", fields)}


def whole_list(results: Iterable[Any]) -> Response:
    """A list that is always short, in the shape of all others."""
    return Response({"next": None, "results": list(results)})


class Page:
    """`keys` are whole numbers, and together they tell all rows apart."""

    def __init__(self, rows: QuerySet[Any], asked: Paging, keys: Sequence[str] = ("pk",)) -> None:
        rows, start = rows.order_by(*keys), asked.start(keys)
        # What follows (a, b, c) is (a, b, >c), then (a, >b), then (>a).
        stretches = [
            rows.filter(**dict(zip(keys[:n], start, strict=False)), **{f"{keys[n]}__gt": start[n]})
            for n in reversed(range(len(start)))
        ]
        found: list[Any] = []
        for stretch in stretches or [rows]:
            found += stretch[: asked.limit + 1 - len(found)]
        self.rows, self.cursor = found[: asked.limit], ""
        if len(found) > asked.limit:
            self.cursor = ".".join(str(getattr(self.rows[-1], key)) for key in keys)

    def response(self, request: Request, serializer: Serializer, **context: Any) -> Response:
        here = absolute(request, request.get_full_path())
        results = serializer(self.rows, many=True, context=context | {"request": request}).data
        following = replace_query_param(here, "cursor", self.cursor) if self.cursor else None
        return Response({"next": following, "results": results})
