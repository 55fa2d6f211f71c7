from typing import Any, Literal

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import uploads
from annotation.labelimport import importing
from annotation.models import Study
from annotation.roles import Right
from console.api.base import Endpoint, link, one, operation
from console.api.paging import Page, Paging, Serializer, page_of
from jobs import control
from jobs.models import Job
from reports import gold
from tabular.errors import InputError
from training import classifiers
from training.distilling import starting
from training.estimators import managing

CANCELLED_HERE = (
    uploads.KIND,
    importing.KIND,
    gold.KIND,
    starting.KIND,
    classifiers.KIND,
    managing.KIND,
)


class JobQuery(Paging):
    kind: str | None = None
    state: Literal["queued", "running", "done", "failed", "cancelled"] | None = None


class JobSerializer(serializers.ModelSerializer[Job]):
    url = serializers.SerializerMethodField(help_text="Poll it while the job is active.")
    active = serializers.BooleanField()
    gold_set = serializers.SerializerMethodField(help_text="The number that a sealing gave.")

    class Meta:
        model = Job
        fields = ["id", "url", "kind", "state", "active", "done", "total", "message", "gold_set"]
        fields += ["created_at"]

    def get_url(self, job: Job) -> str:
        return link(self.context["request"], "job", self.context["study"].slug, job.pk)

    def get_gold_set(self, job: Job) -> int | None:
        return job.params.get("number") if job.kind == gold.KIND else None


class WithJob(serializers.Serializer[Any]):
    """For a row whose `subject` its jobs are filed under."""

    job = serializers.SerializerMethodField(help_text="Its latest.")

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, row: Any) -> object:
        context = self.context
        return described(context["request"], context["study"], context["jobs"].get(row.subject))


def show_page(
    request: Request, study: Study, rows: QuerySet[Any], asked: Paging, serializer: Serializer
) -> Response:
    page = Page(rows, asked)
    return page.response(request, serializer, study=study, jobs=_latest(page.rows))


def show_row(
    request: Request, study: Study, row: Any, serializer: Serializer, status: int = 200
) -> Response:
    context = {"request": request, "study": study, "jobs": _latest([row])}
    row.refresh_from_db()  # after its job, so that a finished job comes with its results
    return Response(serializer(row, context=context).data, status)


def _latest(rows: list[Any]) -> dict[str, Job]:
    return control.latest_of_each(Job.objects.filter(subject__in=[row.subject for row in rows]))


def described(request: Request, study: Study, job: Job | None) -> object:
    return job and JobSerializer(job, context={"request": request, "study": study}).data


def accepted(request: Request, study: Study, job: Job) -> Response:
    address = link(request, "job", study.slug, job.pk)
    return Response(described(request, study, job), 202, headers={"Location": address})


class Jobs(Endpoint):
    @operation("list_jobs", Right.READ, page_of(JobSerializer))
    def get(self, study: Study, query: JobQuery) -> Response:
        """The study’s background work, oldest first."""
        page = Page(
            control.under(study.subject).filter(**query.filters(kind="kind", state="state")), query
        )
        return page.response(self.request, JobSerializer, study=study)


class OneJob(Endpoint):
    @operation("get_job", Right.READ, {200: JobSerializer})
    def get(self, study: Study, id: int) -> Response:
        """A job’s progress or, if it has failed, the cause."""
        return Response(
            described(self.request, study, one(control.under(study.subject), "job", pk=id))
        )


class Cancel(Endpoint):
    @operation("cancel_job", Right.CHANGE, {200: JobSerializer})
    def post(self, study: Study, id: int) -> Response:
        """Stop an import, a sealing, a training, a classifier or an estimator."""
        job = one(control.under(study.subject), "job", pk=id)
        if job.kind not in CANCELLED_HERE:
            raise InputError(
                "This job is not cancelled here. An LLM run has its own address for it."
            )
        control.cancel(job)
        job.refresh_from_db()
        return Response(described(self.request, study, job))
