from typing import Any, Literal

from django.db import transaction
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema_field
from pydantic import Field
from rest_framework import serializers
from rest_framework.response import Response

from accounts.models import User
from annotation import loading, progress, rubrics, studies
from annotation.models import RubricVersion, Study
from annotation.roles import Right, Role
from annotation.safeguards import safeguards_of, set_safeguards
from annotation.studyfile import MAX_ARMS, Care, Name, Quality, Safeguards, Settings, Strict
from annotation.views.pages import absolute
from console import deeds
from console.access import study_for
from console.api.base import FILE, NOTHING, Endpoint, one, operation
from console.api.paging import Page, Paging, page_of
from console.api.parsing import Id
from console.forms.studies import chosen_rubric
from criteria import builtin_names
from tabular.errors import InputError, did_you_mean


class ArmRubric(Strict):
    rubric: Id | str = Field(
        description="A built-in rubric’s name, or a saved one’s id.", examples=["toxicity-plain"]
    )

    def version(self, user: User) -> RubricVersion:
        saved = isinstance(self.rubric, int) and rubrics.visible_to(user).filter(pk=self.rubric)
        if not saved and self.rubric not in builtin_names():
            hint = did_you_mean(str(self.rubric), builtin_names())
            raise InputError(
                f"“{self.rubric}” is neither the id of a rubric of yours nor a built-in. {hint}"
            )
        return chosen_rubric(user, str(self.rubric))


class NewArm(ArmRubric):
    name: Name | None = Field(default=None, description="Default: the rubric’s name.")

    def chosen(self, user: User) -> tuple[str, RubricVersion]:
        version = self.version(user)
        return self.name or version.name, version


class NewStudy(Safeguards, Settings):
    """The keys of a study file, less its items."""

    arms: list[NewArm] = Field(min_length=1, max_length=MAX_ARMS)


class StudyChanges(Safeguards, Settings):
    """Keys that are left out keep their values, within `quality` and `care` too."""

    name: Name = Field(default_factory=str)


class StudyQuery(Paging):
    name: str | None = None
    state: Literal["draft", "open", "paused", "closed"] | None = None


class Waiver(Strict):
    waived: bool = Field(default=False, description="Even if pay is still owed on Prolific.")


class StudySummarySerializer(serializers.ModelSerializer[Study]):
    role = serializers.ChoiceField(Role.choices, help_text="Yours.")

    class Meta:
        model = Study
        fields = ["slug", "name", "state", "role", "is_demo", "created_at"]


class ArmSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="arm.pk")
    name = serializers.CharField(source="arm.name")
    rubric = serializers.IntegerField(source="arm.rubric_id")
    rubric_name = serializers.CharField(source="arm.rubric")
    label_set = serializers.IntegerField(source="arm.label_set_id")
    answers = serializers.IntegerField(help_text="Participants’ finished tasks that count.")
    wanted = serializers.IntegerField()
    complete_tasks = serializers.IntegerField()


@extend_schema_field(Quality)  # type: ignore[arg-type]
class QualityField(serializers.JSONField):
    pass


@extend_schema_field(Care)  # type: ignore[arg-type]
class CareField(serializers.JSONField):
    pass


class StudySerializer(StudySummarySerializer):
    link = serializers.SerializerMethodField(help_text="For annotators. Null if you only read.")
    n_items = serializers.IntegerField(source="dataset.n_items", default=0)
    n_tasks = serializers.IntegerField()
    arms = serializers.SerializerMethodField()
    quality = QualityField(source="quality_plan.model_dump")
    care = CareField(source="care_plan.model_dump")

    class Meta(StudySummarySerializer.Meta):
        fields = [*StudySummarySerializer.Meta.fields, "link", "n_items", "n_tasks", "arms"]
        fields += [*list(Settings.model_fields)[1:], *Safeguards.model_fields]

    def get_link(self, study: Study) -> str | None:
        request = self.context["request"]
        may = study.allows(request.user, Right.CHANGE)
        return absolute(request, study.entry_path) if may else None

    @extend_schema_field(ArmSerializer(many=True))
    def get_arms(self, study: Study) -> Any:
        return ArmSerializer(progress.fill_of([study])[study.pk], many=True).data


class StudyEndpoint(Endpoint):
    def show(self, study: Study, status: int = 200) -> Response:
        fresh = study_for(self.user, study.slug, Right.READ)
        return Response(StudySerializer(fresh, context={"request": self.request}).data, status)


class Studies(StudyEndpoint):
    @operation("list_studies", None, page_of(StudySummarySerializer))
    def get(self, query: StudyQuery) -> Response:
        """Your studies."""
        own = Study.objects.of(self.user, Right.ENTER).with_role()
        page = Page(own.filter(**query.filters(name="name", state="state")), query)
        return page.response(self.request, StudySummarySerializer)

    @operation("create_study", None, {201: StudySerializer})
    def post(self, body: NewStudy) -> Response:
        """Create a draft, which then needs its items."""
        with transaction.atomic():
            arms = [arm.chosen(self.user) for arm in body.arms]
            study = studies.create_study(self.user, body, arms)
            set_safeguards(study, body)
        return self.show(study, 201)


class OneStudy(StudyEndpoint):
    @operation("get_study", Right.READ, {200: StudySerializer})
    def get(self, study: Study) -> Response:
        """A study’s settings, arms and progress."""
        return self.show(study)

    @operation("change_study", Right.CHANGE, {200: StudySerializer})
    def patch(self, study: Study, body: StudyChanges) -> Response:
        """Change settings and safeguards."""
        changes = body.model_dump(exclude_unset=True)
        with transaction.atomic():
            study.lock()  # so that the keys that stay are read afresh
            guards = safeguards_of(study).model_dump()
            guards = {part: values | changes.pop(part, {}) for part, values in guards.items()}
            settings = studies.settings_of(study).model_copy(update=changes)
            studies.change_settings(study, settings)
            set_safeguards(study, Safeguards(**guards))
        return self.show(study)

    @operation("delete_study", Right.OWN, NOTHING)
    def delete(self, study: Study, query: Waiver) -> Response:
        """Delete a study with all its labels, for good."""
        deeds.delete_study(study, self.actor, waived=query.waived)
        return Response(status=204)


class Open(StudyEndpoint):
    @operation("open_study", Right.CHANGE, {200: StudySerializer})
    def post(self, study: Study) -> Response:
        """Open a draft to annotators, or go on with a paused or closed study."""
        studies.open_study(study)
        return self.show(study)


class Pause(StudyEndpoint):
    @operation("pause_study", Right.CHANGE, {200: StudySerializer})
    def post(self, study: Study) -> Response:
        """Hand out no more pages for now."""
        studies.pause_study(study)
        return self.show(study)


class Close(StudyEndpoint):
    @operation("close_study", Right.CHANGE, {200: StudySerializer})
    def post(self, study: Study) -> Response:
        """Hand out no more pages, and thank the participants."""
        studies.close_study(study)
        return self.show(study)


class Copy(StudyEndpoint):
    @operation("copy_study", Right.CHANGE, {201: StudySerializer})
    def post(self, study: Study) -> Response:
        """A new draft with the same items, arms and settings."""
        return self.show(studies.copy_study(study, self.user, by=self.actor), 201)


class StudyFile(Endpoint):
    @operation("get_study_file", Right.READ, FILE)
    def get(self, study: Study) -> HttpResponse:
        """The study as a study file."""
        return HttpResponse(loading.dump_study(study), "application/yaml; charset=utf-8")


class Arms(StudyEndpoint):
    @operation("add_arm", Right.CHANGE, {201: StudySerializer})
    def post(self, study: Study, body: NewArm) -> Response:
        """Add an arm."""
        with transaction.atomic():
            studies.add_arm(study, *body.chosen(self.user))
        return self.show(study, 201)


class OneArm(StudyEndpoint):
    @operation("change_arm", Right.CHANGE, {200: StudySerializer})
    def patch(self, study: Study, id: int, body: ArmRubric) -> Response:
        """Give another rubric to an arm that has no labels."""
        with transaction.atomic():
            studies.change_rubric(one(study.arms.all(), "arm", pk=id), body.version(self.user))
        return self.show(study)

    @operation("remove_arm", Right.CHANGE, NOTHING)
    def delete(self, study: Study, id: int) -> Response:
        """Remove an arm that has no labels."""
        deeds.remove_arm(one(study.arms.all(), "arm", pk=id), self.actor)
        return Response(status=204)
