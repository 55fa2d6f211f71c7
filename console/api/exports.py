from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from pydantic import Field

from annotation.export.choosing import TABLES
from annotation.models import Study
from annotation.roles import Right
from annotation.studyfile import Strict
from console.api.base import FILE, Endpoint, operation
from console.api.parsing import Id
from console.views.export import export_response
from tabular.write import FORMATS

FILE_NAME = (
    OpenApiParameter("table", location="path", enum=list(TABLES)),
    OpenApiParameter("ext", location="path", enum=list(FORMATS)),
)


class ExportQuery(Strict):
    all: bool = Field(default=False, description="Labels that don’t count; items’ hidden columns.")
    arm: str | None = Field(default=None, description="Labels: one arm’s.")
    source: str | None = Field(default=None, description="Labels and gold: one label set’s.")
    outcome: str | None = Field(default=None, description="Gold: one outcome’s.")
    number: Id | None = Field(default=None, description="Gold: one sealed set.")
    current: bool = Field(default=False, description="Gold: the vote as it stands.")
    exact: bool = Field(default=False, description="CSV: no guard against formulas.")


class Export(Endpoint):
    @operation("export", Right.READ, FILE, parameters=FILE_NAME)
    def get(self, study: Study, table: str, ext: str, query: ExportQuery) -> HttpResponseBase:
        """A whole table as a file, such as gold.parquet."""
        format = "exact" if query.exact and ext == "csv" else ext
        options = query.model_dump(exclude={"all", "exact"})
        return export_response(study, self.actor, table, format, everything=query.all, **options)
