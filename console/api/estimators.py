"""Estimators of PONOS from the message alone. Their figures are in the report `estimates`."""

from typing import Any, Literal

from pydantic import Field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from annotation.models import Study
from annotation.roles import Right
from annotation.studyfile import Strict
from console.api.base import NOTHING, Endpoint, link, one, operation
from console.api.jobs import WithJob, show_page, show_row
from console.api.paging import Paging, page_of
from console.api.parsing import Id
from console.api.runs import Budget
from training import allowed
from training.estimators import managing, questions
from training.estimators.describing import describe
from training.estimators.plans import ROLES, default_model
from training.models import Estimator

DEED = "train or run models"


class NewEstimator(Budget):
    """What is left out takes the method’s default."""

    method: Literal["tfidf", "sbert", "llm", "lora"]
    name: str = ""
    labels: str = Field(default="", description="The name of the label set that gives PONOS.")
    outcome: str = ""
    model: str = Field(default="", description="One of the server’s encoders or generators.")
    connection: str = ""
    instrument: str = Field(default="", description="The model that labels generated replies.")
    held_out: float | None = None
    split_seed: int | None = None
    seed: int | None = None
    replies: int | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    rank: int | None = None


class Message(Strict):
    fields: dict[str, str] = Field(description="The message and its context, by rubric field.")
    estimators: list[Id] = Field(default=[], max_length=managing.MOST, description="Default: all.")


class EstimatorSerializer(WithJob, serializers.ModelSerializer[Estimator]):
    description = serializers.SerializerMethodField()

    class Meta:
        model = Estimator
        fields = ["id", "name", "method", "description", "ready", "spent", "job"]

    def get_description(self, estimator: Estimator) -> str:
        return describe(estimator)


class MessageEstimateSerializer(serializers.Serializer[Any]):
    estimator = serializers.CharField()
    ponos = serializers.FloatField(allow_null=True)
    failure = serializers.CharField()
    simulated = serializers.BooleanField()
    generated_replies = serializers.ListField()


class MessageEstimatesSerializer(serializers.Serializer[Any]):
    url = serializers.URLField(help_text="Poll it while it is active. It lasts for a day.")
    active = serializers.BooleanField()
    results = MessageEstimateSerializer(many=True)


def _find(study: Study, id: int) -> Estimator:
    return one(managing.estimators_of(study), "estimator", pk=id)


class Estimators(Endpoint):
    @operation("list_estimators", Right.READ, page_of(EstimatorSerializer))
    def get(self, study: Study, query: Paging) -> Response:
        """The study’s estimators of PONOS."""
        found = managing.estimators_of(study).select_related("instrument")
        return show_page(self.request, study, found, query, EstimatorSerializer)

    @operation("add_estimator", Right.CHANGE, {202: EstimatorSerializer}, spends=DEED)
    def post(self, study: Study, body: NewEstimator) -> Response:
        """Train an estimator, and try it on held-out messages."""
        choices = body.model_dump()
        if body.method in ROLES:
            model = body.model or default_model(body.method)
            choices["model"] = allowed.for_researcher(ROLES[body.method], model)
        added = managing.start(study, **choices)
        return show_row(self.request, study, added, EstimatorSerializer, 202)


class OneEstimator(Endpoint):
    @operation("get_estimator", Right.READ, {200: EstimatorSerializer})
    def get(self, study: Study, id: int) -> Response:
        """An estimator’s progress."""
        return show_row(self.request, study, _find(study, id), EstimatorSerializer)

    @operation("remove_estimator", Right.CHANGE, NOTHING)
    def delete(self, study: Study, id: int) -> Response:
        """Remove an estimator with its weights and estimates."""
        managing.discard(_find(study, id), self.actor)
        return Response(status=204)


class ResumeEstimator(Endpoint):
    @operation("resume_estimator", Right.CHANGE, {202: EstimatorSerializer}, spends=DEED)
    def post(self, study: Study, id: int, body: Budget) -> Response:
        """Do what is missing, and try again what failed."""
        managing.check_allowed(found := _find(study, id))
        managing.run(found, budget=body.budget)
        return show_row(self.request, study, _find(study, id), EstimatorSerializer, 202)


class EstimatesEndpoint(Endpoint):
    def show(self, study: Study, question: str, status: int = 200) -> Response:
        if not (answers := questions.answers(study, question)):
            raise NotFound("There are no such estimates. They are kept for a day.")
        content = {
            "url": link(self.request, "estimate", study.slug, question),
            "active": any(job for _, job in answers),
            "results": [questions.summarise(estimate) for estimate, _ in answers],
        }
        return Response(content, status)


class Estimates(EstimatesEndpoint):
    @operation("estimate_message", Right.CHANGE, {202: MessageEstimatesSerializer}, spends=DEED)
    def post(self, study: Study, body: Message) -> Response:
        """Estimate PONOS for a message that has no replies yet."""
        named = [_find(study, id) for id in dict.fromkeys(body.estimators)]
        chosen = named or list(managing.estimators_of(study).filter(ready=True))
        for estimator in chosen:
            managing.check_allowed(estimator)
        return self.show(study, questions.ask(study, chosen, body.fields), 202)


class OneEstimate(EstimatesEndpoint):
    @operation("get_estimates", Right.READ, {200: MessageEstimatesSerializer})
    def get(self, study: Study, question: str) -> Response:
        """What each estimator made of a message."""
        return self.show(study, question)
