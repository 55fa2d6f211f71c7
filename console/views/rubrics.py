"""The list of rubrics, and getting a rubric's file in and out."""

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.roles import Right
from annotation.rubrics import arms_of, file_name, visible_to
from console.access import needs, researcher, rubrics_view
from console.downloads import YAML, attached
from console.views import editor
from criteria import builtin_names, parse_rubric, rubric_source
from criteria.files import MAX_BYTES
from tabular.errors import InputError
from tabular.text import decode


@require_safe
@rubrics_view
def rubrics(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    versions = (
        visible_to(user)
        .select_related("owner")
        .prefetch_related(Prefetch("arms", arms_of(user), to_attr="uses"))
        .defer("source")
        .order_by("name", "owner_id", "-number")
    )
    builtins = [parse_rubric(rubric_source(name)) for name in builtin_names()]
    context = {"versions": versions, "builtins": builtins}
    return render(request, "console/rubrics/list.html", context)


@require_POST
@rubrics_view
@needs(Right.CHANGE)
def upload(request: HttpRequest) -> HttpResponse:
    """Save the file as a rubric or, if it has mistakes, open it in the editor."""
    try:
        source = _text_of_upload(request)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("rubrics")
    return editor.save(request, source, None)


@require_safe
@rubrics_view
def download(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(visible_to(researcher(request)), pk=pk)
    return attached(HttpResponse(version.source, YAML), file_name(version))


def _text_of_upload(request: HttpRequest) -> str:
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose a rubric’s YAML file.")
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{file.name} is too large to be a rubric.")
    return decode(data)
