from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, ConfigDict
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from annotation.models import Study
from annotation.roles import Right
from console.api.base import FILE, Endpoint, operation
from console.api.errors import Conflict, FieldError
from console.api.jobs import JobSerializer, described
from console.api.paging import page_of, whole_list
from console.views.reports import ask_of, report_file
from reports import downloads
from reports.ask import Ask
from reports.document import Document
from reports.freshness import Answer, answer
from reports.pages import PAGES
from tabular.errors import InputError, did_you_mean

CHOICES = OpenApiParameter(
    "choices",
    {"type": "object", "additionalProperties": {"type": "string"}},
    description="As on the report’s page, such as `outcome=toxic`. Its `choices` lists them.",
    style="form",
    explode=True,
)


class Choices(BaseModel):
    model_config = ConfigDict(extra="allow")  # each report has its own


class ReportNameSerializer(serializers.Serializer[Any]):
    page = serializers.CharField(source="slug")
    title = serializers.CharField()


class ReportSerializer(serializers.Serializer[Any]):
    stale = serializers.BooleanField(help_text="The labels have changed since `computed_at`.")
    computed_at = serializers.DateTimeField(allow_null=True)
    job = JobSerializer(allow_null=True)
    simulated = serializers.BooleanField(help_text="Whether any of its labels are.")
    figures = serializers.DictField(help_text="Unrounded, as in the page’s JSON download.")
    text = serializers.ListField(child=serializers.CharField(), help_text="The page’s sentences.")
    choices = serializers.DictField(help_text="By name, what is `chosen` and the `options`.")
    files = serializers.ListField(child=serializers.CharField(), help_text="Tables and plots.")


class Reports(Endpoint):
    @operation("list_reports", Right.READ, page_of(ReportNameSerializer))
    def get(self, study: Study) -> Response:
        """The reports that fit the study."""
        pages = [page for page in PAGES.values() if page.listed and page.fits(study)]
        return whole_list(ReportNameSerializer(pages, many=True).data)


class ReportEndpoint(Endpoint):
    def answer(self, study: Study, page: str) -> Answer:
        if page not in PAGES:
            raise NotFound(f"There is no report “{page}”. {did_you_mean(page, PAGES)}")
        found = answer(ask := ask_of(self.request, study, page))
        if found.stale and found.failure:
            raise Conflict(f"The report could not be computed. {found.failure}")
        if found.document and found.document.error and not found.stale:
            raise InputError(found.document.error)
        if found.document:
            _check_choices(ask, found.document)
        return found


class OneReport(ReportEndpoint):
    @operation(
        "get_report",
        Right.READ,
        {200: ReportSerializer, 202: ReportSerializer},
        parameters=(CHOICES,),
    )
    def get(self, study: Study, page: str, query: Choices) -> Response:
        """A report’s figures.

        A large study’s are computed by a job. Until they are current the status is 202, with the
        earlier figures if there are any. Ask again.
        """
        found = self.answer(study, page)
        document = found.document or Document([])
        content = {
            "stale": found.stale,
            "computed_at": found.report.computed_at,
            "job": described(self.request, study, found.job),
            "simulated": document.simulated,
            "figures": document.data,
            "text": [b.text for b in document.blocks if b.kind in ("text", "empty")],
            "choices": {
                control.name: {"chosen": control.chosen, "options": dict(control.options)}
                for control in document.controls
                if control.name
            },
            "files": [
                f"{name}.{format}"
                for name, exhibit in document.exhibits.items()
                for format in downloads.formats_of(exhibit)
            ],
        }
        return Response(content, 202 if found.stale else 200)


class ReportFile(ReportEndpoint):
    @operation("get_report_file", Right.READ, FILE, parameters=(CHOICES,))
    def get(self, study: Study, page: str, name: str, ext: str, query: Choices) -> HttpResponse:
        """One of a report’s `files`, or all.zip."""
        found = self.answer(study, page)
        if found.document is None:
            raise Conflict("The report is still being computed. Ask again once it gives 200.")
        return report_file(study, self.actor, page, found, name, ext)


def _check_choices(ask: Ask, document: Document) -> None:
    """A page shows the default that it took in place of a wrong choice. A script would miss it."""
    controls = {control.name: control for control in document.controls if control.name}
    for name, values in ask.query.items() if controls else ():
        if name not in controls and ask.page.listed:
            raise FieldError({name: f"There is no such choice. {did_you_mean(name, controls)}"})
        options = dict(controls[name].options) if name in controls else {}
        for value in values if options else ():
            if value not in options and value not in options.values():
                hint = did_you_mean(value, [w if v.isdigit() else v for v, w in options.items()])
                raise FieldError({name: f"“{value}” is not possible here. {hint}"})
