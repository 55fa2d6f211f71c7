"""LLM runs. A request names one of the operator's connections, and never an address or a key."""

from dataclasses import asdict
from typing import Any, Literal

from django.db.models import QuerySet
from django.forms import Form
from pydantic import Field
from rest_framework import serializers
from rest_framework.response import Response

from annotation.models import Arm, Study
from annotation.roles import Right
from annotation.studyfile import Strict
from console import deeds
from console.api.base import NOTHING, Endpoint, one, operation
from console.api.errors import FieldError
from console.api.paging import Page, Paging, page_of, whole_list
from console.api.parsing import Id
from console.forms.llm import ResumeForm, RunForm
from llm_autolabel import connections, estimating, runs, summary
from llm_autolabel.catalogue import EFFORTS
from llm_autolabel.models import Call, Connection, Run
from llm_autolabel.money import Prices
from llm_autolabel.options import Options
from tabular.errors import InputError, did_you_mean

DEED = "spend on LLM runs"


class Budget(Strict):
    budget: float | None = Field(default=None, description="US dollars. A priced model needs it.")


class RunChoices(Budget):
    connection: str | None = Field(default=None, description="Its name, if there are several.")
    arm: str | None = Field(default=None, description="Its name, if there are several.")
    limit: int | None = Field(default=None, description="A random sample of so many items.")
    repeats: int = 1
    own_scoring: bool = False
    batch: bool = False
    concurrency: int | None = None
    temperature: float | None = None
    reasoning_effort: Literal[EFFORTS] | None = None  # type: ignore[valid-type]
    max_output: int | None = None
    instructions: str = Field(default="", description="A template, as are the next two.")
    item: str = ""
    scoring: str = ""

    def chosen(self, study: Study) -> tuple[Arm, Connection, Options]:
        """By way of the page's form, which has the rules."""
        if not (offered := connections.offered()):
            raise InputError("No model is connected. The operator can: rubricate connection add")
        arm = _named("arm", self.arm, {a.name: a for a in study.arms.select_related("rubric")})
        connection = _named("connection", self.connection, {c.name: c for c in offered})
        Options(batch=self.batch).check(connection)  # the form would drop the choice
        given = self.model_dump() | {"arm": arm.pk, "connection": connection.name}
        _check(form := RunForm(given, [arm], [connection]))
        return form.chosen


class NewRun(RunChoices):
    trial: bool = Field(default=False, description="Try five items, and store no labels.")


class Resumption(Budget):
    retry: bool = Field(default=False, description="Also items that it refused or got wrong.")


class RunQuery(Paging):
    state: Literal["running", "paused", "cancelled", "done"] | None = None


class CallQuery(Paging):
    item_id: Id | None = None
    failed: bool = Field(default=False, description="Only those that left an item unlabelled.")


class ConnectionSerializer(serializers.ModelSerializer[Connection]):
    prices = serializers.SerializerMethodField(help_text="Dollars for a million tokens.")

    class Meta:
        model = Connection
        fields = ["name", "model", "prices", "max_budget", "concurrency", "batch_limit"]

    def get_prices(self, connection: Connection) -> dict[str, float] | None:
        return None if connection.prices is None else Prices(*connection.prices)._asdict()


class RunSummarySerializer(serializers.ModelSerializer[Run]):
    arm = serializers.CharField()
    connection = serializers.CharField(source="connection.name")
    model = serializers.CharField(source="connection.model")

    class Meta:
        model = Run
        fields = ["id", "name", "arm", "connection", "model", "label_set", "state", "message"]
        fields += ["total", "labelled", "failed", "spent", "created_at"]


class RunSerializer(RunSummarySerializer):
    summary = serializers.SerializerMethodField(help_text="Calls, tokens, and failures by cause.")

    class Meta(RunSummarySerializer.Meta):
        fields = [*RunSummarySerializer.Meta.fields, "options", "summary"]
        extra_kwargs = {"options": {"help_text": "What was chosen for it."}}

    def get_summary(self, run: Run) -> dict[str, Any]:
        return summary.summarise(run)


class EstimateSerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField()
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True, help_text="Dollars, if the model has prices.")
    ceiling = serializers.FloatField(allow_null=True, help_text="The most that it can cost.")
    requests = serializers.ListField(help_text="What would be sent for the first item.")


class CallSerializer(serializers.ModelSerializer[Call]):
    item_id = serializers.IntegerField()

    class Meta:
        model = Call
        fields = ["id", "item_id", "repeat", "step", "prompt", "reply", "answered_by", "cause"]
        fields += ["message", "cost", "seconds", "reused", "final"]


def _named(key: str, name: str | None, known: dict[str, Any]) -> Any:
    if name is None and len(known) == 1:
        return next(iter(known.values()))
    if name not in known:
        fault = "Name one." if name is None else f"There is no {key} “{name}”."
        raise FieldError({key: f"{fault} {did_you_mean(name or '', known)}"})
    return known[name]


def _check(form: Form) -> None:
    if not form.is_valid():
        faults = form.errors.items()
        raise FieldError({key.replace("__all__", ""): str(errors[0]) for key, errors in faults})


def _runs(study: Study) -> QuerySet[Run]:
    return runs.of_study(study).select_related("connection", "arm")


def _find(study: Study, id: int) -> Run:
    return one(_runs(study), "run", pk=id)


def _show(study: Study, id: int, status: int = 200) -> Response:
    return Response(RunSerializer(_find(study, id)).data, status)


class Connections(Endpoint):
    @operation("list_connections", Right.READ, page_of(ConnectionSerializer))
    def get(self, study: Study) -> Response:
        """The models that the operator has connected."""
        return whole_list(ConnectionSerializer(connections.offered(), many=True).data)


class Runs(Endpoint):
    @operation("list_runs", Right.READ, page_of(RunSummarySerializer))
    def get(self, study: Study, query: RunQuery) -> Response:
        """The study’s LLM runs and trials."""
        found = _runs(study).filter(**query.filters(state="state"))
        page = Page(found.defer("requests", "rubric_source"), query)
        return page.response(self.request, RunSummarySerializer)

    @operation("start_run", Right.CHANGE, {202: RunSerializer}, spends=DEED)
    def post(self, study: Study, body: NewRun) -> Response:
        """Have a model label the items.

        If the same was asked before, that run does what it lacks. Poll it while it is `running`.
        """
        return _show(study, runs.start(*body.chosen(study), trial=body.trial).pk, 202)


class Estimate(Endpoint):
    @operation("estimate_run", Right.CHANGE, {200: EstimateSerializer})
    def post(self, study: Study, body: RunChoices) -> Response:
        """What a run would cost and send. It calls no model."""
        draft = runs.draft_run(*body.chosen(study))
        requests = [prompt["body"] for prompt in estimating.exact_prompts(draft)]
        return Response(asdict(estimating.estimate(draft)) | {"requests": requests})


class OneRun(Endpoint):
    @operation("get_run", Right.READ, {200: RunSerializer})
    def get(self, study: Study, id: int) -> Response:
        """A run’s progress, cost and failures."""
        return _show(study, id)

    @operation("delete_run", Right.CHANGE, NOTHING)
    def delete(self, study: Study, id: int) -> Response:
        """Delete a run that has stopped, with its labels."""
        deeds.delete_run(_find(study, id), self.actor)
        return Response(status=204)


class Pause(Endpoint):
    @operation("pause_run", Right.CHANGE, {200: RunSerializer})
    def post(self, study: Study, id: int) -> Response:
        """Stop after the calls in flight."""
        runs.pause(_find(study, id))
        return _show(study, id)


class Resume(Endpoint):
    @operation("resume_run", Right.CHANGE, {200: RunSerializer}, spends=DEED)
    def post(self, study: Study, id: int, body: Resumption) -> Response:
        """Do what is missing."""
        if (run := _find(study, id)).state != Run.State.RUNNING:
            _check(form := ResumeForm(body.model_dump(), run))
            runs.resume(run, form.options, retry=body.retry)
        return _show(study, id)


class Cancel(Endpoint):
    @operation("cancel_run", Right.CHANGE, {200: RunSerializer})
    def post(self, study: Study, id: int) -> Response:
        """Stop, and call off any batches. The labels so far stay."""
        runs.cancel(_find(study, id))
        return _show(study, id)


class Calls(Endpoint):
    @operation("list_calls", Right.READ, page_of(CallSerializer))
    def get(self, study: Study, id: int, query: CallQuery) -> Response:
        """What was sent and what came back, by item."""
        run = _find(study, id)
        calls = runs.failures(run) if query.failed else run.calls.filter(batch=None)
        page = Page(calls.filter(**query.filters(item_id="item")), query, ("item_id", "pk"))
        self.log_reading(study, f"the calls of “{run}”")
        return page.response(self.request, CallSerializer)
