from collections.abc import Iterator
from contextlib import closing
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotation.ballots import ballots_of
from annotation.export import export_table
from annotation.export.labels import SOURCES
from annotation.export.table import Export
from annotation.logbook import Actor, record_export
from annotation.models import Study
from console.access import actor, study_view
from console.downloads import attached
from tabular.errors import InputError
from tabular.write import FORMATS, write_table

CHOICES = {
    "csv": "CSV",
    "xlsx": "Excel (xlsx)",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
    "exact": "Exact CSV",
}


@require_safe
@study_view
def export(request: HttpRequest, study: Study) -> HttpResponse:
    kinds = set(study.label_sets().values_list("kind", flat=True))
    context = {
        "study": study,
        "formats": CHOICES,
        "arms": study.arms.all(),
        "sources": [kind for kind in SOURCES if kind in kinds],
        "sets": study.gold_sets.defer("datasheet").reverse(),
        "has_outcome": bool(ballots_of(study)),
    }
    return render(request, "console/gold/export.html", context)


@never_cache
@require_safe
@study_view
def download(request: HttpRequest, study: Study, table: str) -> HttpResponseBase:
    """The query takes `format` and the options of `rubricate export`."""
    format = request.GET.get("format", "csv")
    try:
        return export_response(study, actor(request), table, format, **_options(request))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("study-export", study.slug)


def export_response(
    study: Study, by: Actor, table: str, format: str, **options: Any
) -> StreamingHttpResponse:
    """`format` is one of CHOICES."""
    if format not in CHOICES:
        raise InputError(f"That is not a format. Choose from: {', '.join(CHOICES)}.")
    exact = format == "exact"
    format = "csv" if exact else format
    export = export_table(study, table, **options)
    # Before the rows' cursor is open, since SQLite may refuse to write beside one.
    entry = record_export(study, by, export.name, format, options)
    pieces = _pieces(export, format, exact=exact)
    try:
        next(pieces)
    except InputError:
        entry.delete()
        raise
    name = f"{study.slug}-{export.name}.{format}"
    return attached(StreamingHttpResponse(pieces, content_type=FORMATS[format]), name)


def _pieces(export: Export, format: str, *, exact: bool) -> Iterator[bytes]:
    """An empty piece comes first, once it is sure that the format can hold the table.

    However it ends, the rows' cursor is closed: on SQLite, one left open would make this thread's
    later writes fail.
    """
    with closing(export.rows):
        pieces = write_table(export.columns, export.rows, format, exact=exact)
        first = next(pieces, b"")
        yield from (b"", first)
        yield from pieces


def _options(request: HttpRequest) -> dict[str, Any]:
    options: dict[str, Any] = {
        name: request.GET.get(name) or None for name in ("arm", "source", "outcome")
    }
    number = request.GET.get("number", "")
    if number.isdecimal() and len(number) < 10:
        options["number"] = int(number)
    elif number not in ("", "current"):
        raise InputError("A gold set is named by its number, or as “current”.")
    return options | {"everything": "all" in request.GET, "current": number == "current"}
