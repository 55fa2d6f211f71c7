from typing import Literal

from django.db.models import Q, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import uploads
from annotation.labelimport import importing
from annotation.models import Study
from annotation.roles import Right
from console.api.base import Endpoint, link, one, operation
from console.api.paging import Page, Paging, page_of
from jobs import control
from jobs.models import Job
from reports import gold
from tabular.errors import InputError

CANCELLED_HERE = (uploads.KIND, importing.KIND, gold.KIND)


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


def described(request: Request, study: Study, job: Job | None) -> object:
    return job and JobSerializer(job, context={"request": request, "study": study}).data


def accepted(request: Request, study: Study, job: Job) -> Response:
    address = link(request, "job", study.slug, job.pk)
    return Response(described(request, study, job), 202, headers={"Location": address})


def _jobs_of(study: Study) -> QuerySet[Job]:
    return Job.objects.filter(Q(subject=study.subject) | Q(subject__startswith=f"{study.subject}:"))


class Jobs(Endpoint):
    @operation("list_jobs", Right.READ, page_of(JobSerializer))
    def get(self, study: Study, query: JobQuery) -> Response:
        """The study’s background work, oldest first."""
        page = Page(_jobs_of(study).filter(**query.filters(kind="kind", state="state")), query)
        return page.response(self.request, JobSerializer, study=study)


class OneJob(Endpoint):
    @operation("get_job", Right.READ, {200: JobSerializer})
    def get(self, study: Study, id: int) -> Response:
        """A job’s progress or, if it has failed, the cause."""
        return Response(described(self.request, study, one(_jobs_of(study), "job", pk=id)))


class Cancel(Endpoint):
    @operation("cancel_job", Right.CHANGE, {200: JobSerializer})
    def post(self, study: Study, id: int) -> Response:
        """Stop an import or a sealing, and keep nothing of it."""
        job = one(_jobs_of(study), "job", pk=id)
        if job.kind not in CANCELLED_HERE:
            raise InputError("Only an import or a sealing is cancelled here. Cancel a run itself.")
        control.cancel(job)
        job.refresh_from_db()
        return Response(described(self.request, study, job))
