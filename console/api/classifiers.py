"""Training classifiers, and having one rate a study's items."""

from dataclasses import asdict
from typing import Any, Self, get_args

from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse
from pydantic import Field, model_validator
from rest_framework import serializers
from rest_framework.response import Response

from annotation.models import Study
from annotation.roles import Right
from annotation.studyfile import Cell, Strict
from console.access import study_for
from console.api.base import FILE, NOTHING, Endpoint, one, operation
from console.api.jobs import WithJob, show_page, show_row
from console.api.paging import Paging, page_of
from console.api.parsing import Id
from console.views.classifiers import DEED
from training import allowed, classifiers, removing
from training.distilling import starting, summary
from training.distilling.plan import Plan
from training.models import TFIDF, Classifier, TrainedModel


class Reading(Strict):
    name: str = Field(default="", description="What reports call it.")
    fields: list[str] = Field(default=[], description="The items’ fields that it reads.")


class Training(Reading):
    labels: str = Field(description="The name of the label set to learn from.")
    outcome: str
    base_model: str = Field(default=TFIDF, description="“tfidf”, or one of the server’s encoders.")
    evaluate_on: str | None = Field(default=None, description="The slug of another study.")
    held_out: float = Plan.held_out
    keep: int = Field(default=Plan.keep, description="So many items stay out, for people.")
    limit: int | None = None
    epochs: int = Plan.epochs
    batch_size: int = Plan.batch_size
    learning_rate: float = Plan.learning_rate
    seed: int = Plan.seed


class NewClassifier(Reading):
    trained: Id | None = Field(default=None, description="A model trained in any study of yours.")
    pretrained: str | None = Field(default=None, description="One of the server’s classifiers.")
    outcome: str = ""
    mapping: dict[str, Cell] = Field(default={}, description="The value of each of its labels.")

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if self.model_fields_set != {"trained"} and (self.trained or not self.pretrained):
            raise ValueError("Send “trained” alone, or “pretrained” with its “outcome”.")
        return self


class PretrainedSerializer(serializers.Serializer[Any]):
    encoders = serializers.ListField(child=serializers.CharField())
    classifiers = serializers.ListField(child=serializers.CharField())
    generators = serializers.ListField(child=serializers.CharField())


class TrainedModelSerializer(WithJob, serializers.ModelSerializer[TrainedModel]):
    summary = serializers.SerializerMethodField(help_text="Settings and, once trained, figures.")

    class Meta:
        model = TrainedModel
        fields = ["id", "name", "outcome", "simulated", "has_weights", "summary", "job"]

    def get_summary(self, model: TrainedModel) -> dict[str, Any]:
        return summary.summarise(model)


class ClassifierSerializer(WithJob, serializers.ModelSerializer[Classifier]):
    class Meta:
        model = Classifier
        fields = ["id", "name", "trained", "outcome", "mapping", "label_set", "n_labelled"]
        fields += ["n_seen", "n_empty", "job"]


def _models(study: Study) -> QuerySet[TrainedModel]:
    return study.trained_models.defer("seen")


def _model(study: Study, id: int) -> TrainedModel:
    return one(_models(study), "trained model", pk=id)


def _classifier(study: Study, id: int) -> Classifier:
    return one(classifiers.of_study(study), "classifier", pk=id)


class Pretrained(Endpoint):
    @operation("list_pretrained", Right.CHANGE, {200: PretrainedSerializer})
    def get(self, study: Study) -> Response:
        """The pretrained models that the operator allows."""
        return Response({role: allowed.names(role) for role in get_args(allowed.Role)})


class TrainedModels(Endpoint):
    @operation("list_trained_models", Right.READ, page_of(TrainedModelSerializer))
    def get(self, study: Study, query: Paging) -> Response:
        """The models that were trained on the study’s labels."""
        return show_page(self.request, study, _models(study), query, TrainedModelSerializer)

    @operation("train", Right.CHANGE, {202: TrainedModelSerializer}, spends=DEED)
    def post(self, study: Study, body: Training) -> Response:
        """Train a classifier on a label set.

        It then joins the study’s `classifiers`, and labels the items that it did not learn from.
        """
        if body.base_model != TFIDF:
            allowed.for_researcher("encoders", body.base_model)
        other = study_for(self.user, body.evaluate_on, Right.CHANGE) if body.evaluate_on else None
        plan = Plan(**body.model_dump(include=set(asdict(Plan()))))
        with transaction.atomic():
            model = starting.create(
                starting.find_teacher(study, body.labels),
                *(body.outcome, body.base_model, plan),
                name=body.name,
                fields=body.fields,
                evaluate_on=other,
            )
            starting.start(model)
        return show_row(self.request, study, model, TrainedModelSerializer, 202)


class OneTrainedModel(Endpoint):
    @operation("get_trained_model", Right.READ, {200: TrainedModelSerializer})
    def get(self, study: Study, id: int) -> Response:
        """A training’s progress and figures."""
        return show_row(self.request, study, _model(study, id), TrainedModelSerializer)

    @operation("remove_trained_model", Right.CHANGE, NOTHING)
    def delete(self, study: Study, id: int) -> Response:
        """Remove a model with its weights, and its labels in this study."""
        removing.remove(_model(study, id), self.actor)
        return Response(status=204)


class ResumeTraining(Endpoint):
    @operation("resume_training", Right.CHANGE, {202: TrainedModelSerializer}, spends=DEED)
    def post(self, study: Study, id: int) -> Response:
        """Go on with a training that was cancelled or failed."""
        starting.check_allowed(model := _model(study, id))
        starting.start(model)
        return show_row(self.request, study, model, TrainedModelSerializer, 202)


class Weights(Endpoint):
    @operation("get_weights", Right.READ, FILE)
    def get(self, study: Study, id: int) -> FileResponse:
        """A trained model’s weights and card."""
        from training.distilling.download import zipped

        return FileResponse(zipped(_model(study, id), self.actor), content_type="application/zip")


class Classifiers(Endpoint):
    @operation("list_classifiers", Right.READ, page_of(ClassifierSerializer))
    def get(self, study: Study, query: Paging) -> Response:
        """The trained and pretrained models that rate the study’s items."""
        found = classifiers.of_study(study)
        return show_page(self.request, study, found, query, ClassifierSerializer)

    @operation("add_classifier", Right.CHANGE, {202: ClassifierSerializer}, spends=DEED)
    def post(self, study: Study, body: NewClassifier) -> Response:
        """Have a model label the items."""
        if body.pretrained:
            model = allowed.for_researcher("classifiers", body.pretrained)
            added = classifiers.add_pretrained(
                study, model, body.outcome, body.mapping, name=body.name, fields=body.fields
            )
        else:
            own = TrainedModel.objects.filter(study__in=Study.objects.of(self.user, Right.CHANGE))
            added = classifiers.add_trained(study, one(own, "trained model", pk=body.trained))
        classifiers.run(added)
        return show_row(self.request, study, added, ClassifierSerializer, 202)


class OneClassifier(Endpoint):
    @operation("get_classifier", Right.READ, {200: ClassifierSerializer})
    def get(self, study: Study, id: int) -> Response:
        """A classifier’s progress."""
        return show_row(self.request, study, _classifier(study, id), ClassifierSerializer)

    @operation("remove_classifier", Right.CHANGE, NOTHING)
    def delete(self, study: Study, id: int) -> Response:
        """Remove a classifier and its labels."""
        removing.remove(_classifier(study, id), self.actor)
        return Response(status=204)


class ResumeClassifier(Endpoint):
    @operation("resume_classifier", Right.CHANGE, {202: ClassifierSerializer}, spends=DEED)
    def post(self, study: Study, id: int) -> Response:
        """Label what is missing."""
        classifiers.check_allowed(found := _classifier(study, id))
        classifiers.run(found)
        return show_row(self.request, study, found, ClassifierSerializer, 202)
