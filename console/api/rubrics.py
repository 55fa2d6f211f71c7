from typing import Any

from drf_spectacular.utils import extend_schema_field
from pydantic import Field
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import rubrics
from annotation.models import RubricVersion
from annotation.roles import Right
from annotation.studyfile import Strict
from console.api.base import Endpoint, one, operation
from console.api.paging import Page, Paging, page_of, whole_list
from criteria import builtin_names, parse_rubric, rubric_source


class RubricText(Strict):
    source: str = Field(
        description="The rubric’s YAML.",
        examples=["name: moods\nquestions:\n  - {name: mood, type: choice, options: [sad, glad]}"],
    )


class RubricQuery(Paging):
    name: str | None = None


class OutcomeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    level = serializers.CharField()
    categories = serializers.ListField(allow_null=True, help_text="Null for an open number.")


class RubricSummarySerializer(serializers.ModelSerializer[RubricVersion]):
    owner = serializers.CharField(source="owner.username")

    class Meta:
        model = RubricVersion
        fields = ["id", "name", "number", "owner", "saved_at"]


class RubricSerializer(RubricSummarySerializer):
    outcomes = serializers.SerializerMethodField()
    main_outcome = serializers.CharField(source="parsed.main_outcome", allow_null=True)

    class Meta(RubricSummarySerializer.Meta):
        fields = [*RubricSummarySerializer.Meta.fields, "outcomes", "main_outcome", "source"]

    @extend_schema_field(OutcomeSerializer(many=True))
    def get_outcomes(self, version: RubricVersion) -> Any:
        return OutcomeSerializer(list(version.parsed.outcomes.values()), many=True).data


class BuiltInSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]


class RubricEndpoint(Endpoint):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        reads = request.method in SAFE_METHODS
        rubrics.check_may_use_rubrics(self.user, Right.READ if reads else Right.CHANGE)


class Rubrics(RubricEndpoint):
    @operation("list_rubrics", None, page_of(RubricSummarySerializer))
    def get(self, query: RubricQuery) -> Response:
        """Your rubrics’ versions, and those that your studies use."""
        found = rubrics.visible_to(self.user).select_related("owner").defer("source")
        page = Page(found.filter(**query.filters(name="name")), query)
        return page.response(self.request, RubricSummarySerializer)

    @operation("create_rubric", None, {201: RubricSerializer})
    def post(self, body: RubricText) -> Response:
        """Save a rubric.

        A text that you have saved before gives that version again.
        """
        return Response(RubricSerializer(rubrics.register(self.user, body.source)).data, 201)


class OneRubric(RubricEndpoint):
    @operation("get_rubric", None, {200: RubricSerializer})
    def get(self, id: int) -> Response:
        """A version’s text and outcomes."""
        return Response(RubricSerializer(self._version(id)).data)

    @operation("revise_rubric", None, {200: RubricSerializer})
    def put(self, id: int, body: RubricText) -> Response:
        """Edit a rubric.

        Once labelling with it has begun, the edit is a new version, with another `id`.
        """
        saved = rubrics.revise(self._version(id), body.source, self.user)
        return Response(RubricSerializer(saved).data)

    def _version(self, id: int) -> RubricVersion:
        return one(rubrics.visible_to(self.user), "rubric", pk=id)


class BuiltIn(RubricEndpoint):
    @operation("list_built_in_rubrics", None, page_of(BuiltInSerializer))
    def get(self) -> Response:
        """The rubrics that come with Rubricate."""
        sources = {name: rubric_source(name) for name in builtin_names()}
        return whole_list(
            {"name": name, "title": parse_rubric(source).title, "source": source}
            for name, source in sources.items()
        )
