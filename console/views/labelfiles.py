"""Importing a file of labels in the browser, and removing a set that was imported."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation import previewing
from annotation.labelimport import importing, sets
from annotation.models import ImportedSet, LabelUpload, Study
from annotation.roles import Right
from console import deeds
from console.access import actor, needs, study_view
from jobs import control
from jobs.models import Job
from tabular.errors import InputError

if TYPE_CHECKING:
    from tabular.table import Table

FIRST_ROWS = 5


@study_view
def label_files(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        if (file := request.FILES.get("file")) is None:
            raise InputError("Choose a file of labels.")
        importing.receive(study, file)
        return redirect("study-label-match", study.slug)
    job = control.latest(importing.KIND, study.subject)
    context: dict[str, Any] = {"study": study, "job": job}
    if "HX-Request" in request.headers:
        if job and job.active:
            return render(request, "console/labelfiles/progress.html", context)
        return HttpResponseClientRefresh()
    upload = LabelUpload.objects.filter(study=study).first()
    if not (job and upload and job.params["upload"] == upload.pk):
        context["job"] = None
    context |= {"upload": upload, "origins": sets.imported_sets(study)}
    return render(request, "console/labelfiles/list.html", context)


@study_view
@needs(Right.CHANGE)
def match(request: HttpRequest, study: Study) -> HttpResponse:
    upload = LabelUpload.objects.filter(study=study).first()
    job = control.latest(importing.KIND, study.subject)
    if upload is None or (job and job.active):
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return redirect("study-label-files", study.slug)
    # What was chosen for an earlier file, in another tab, does not apply to this one.
    data = request.POST if request.POST.get("upload") == str(upload.pk) else QueryDict()
    context: dict[str, Any] = {"study": study, "upload": upload}
    try:
        _try_out(upload, data, context)
    except InputError as error:
        context["problem"] = str(error)
    # An excerpt does not tell what the whole file holds, so the import itself has the last word.
    context["ready"] = "spec" in context and bool(context["partial"] or context.get("sets"))
    if data.get("action") == "import" and context["ready"]:
        importing.start_import(upload, context["spec"])
        return redirect("study-label-files", study.slug)
    return render(request, "console/labelfiles/match.html", context)


@require_POST
@study_view
def discard(request: HttpRequest, study: Study) -> HttpResponse:
    importing.discard(study)
    return redirect("study-label-files", study.slug)


@study_view
@needs(Right.CHANGE)
def remove(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    origin = get_object_or_404(ImportedSet, label_set=pk, label_set__study=study)
    if request.method != "POST":
        return render(request, "console/labelfiles/remove.html", {"study": study, "origin": origin})
    deeds.remove_set(study, origin.label_set, actor(request))
    messages.success(request, f"“{origin.label_set}” is removed.")
    return redirect("study-label-files", study.slug)


def _try_out(upload: LabelUpload, data: QueryDict, context: dict[str, Any]) -> None:
    """Read the file as the form says. The context keeps what was reached before any fault."""
    from pydantic import ValidationError

    from annotation.labelimport.reading import read_labels
    from annotation.labelimport.storing import rater_names, sort_out
    from console.forms.labelfile import LabelForm

    study = upload.study
    context["how"] = how = {key: data.get(key, "").strip() or None for key in ("encoding", "sheet")}
    if (table := _table(upload, how["encoding"], how["sheet"], context)) is None:
        return
    form = LabelForm(data, table, study)
    context |= {"table": table, "first_rows": table.frame.head(FIRST_ROWS).rows(), "form": form}
    try:
        context["spec"] = spec = form.spec().model_copy(update=how)
    except ValidationError as error:
        raise InputError("The set’s name must be one line of up to 100 characters.") from error
    reading = read_labels(table, study, spec)
    fresh, known = sort_out(study, reading)
    names = rater_names(study, fresh, keep_names=spec.keep_names) if fresh else {}
    context |= {"sets": fresh, "known": known, "notes": reading.notes}
    context |= {"names": list(names.items())[:FIRST_ROWS], "n_raters": len(names)}
    context["n_labels"] = sum(each.counts["n_labels"] for each in fresh)


def _table(
    upload: LabelUpload, encoding: str | None, sheet: str | None, context: dict[str, Any]
) -> "Table | None":
    """All of a small file. Of a large one an excerpt, once a job has made it."""
    from tabular.read import read_table

    if previewing.is_light(upload):
        table = read_table(Path(upload.file.path), name=upload.name, encoding=encoding, sheet=sheet)
        context |= {"n_rows": len(table), "partial": False}
        return table
    if isinstance(preview := previewing.read_by_job(upload, encoding or "", sheet or ""), Job):
        context["job"] = preview
        return None
    if preview.excerpt is None:
        raise InputError(preview.fault)
    context |= {"n_rows": preview.excerpt.n_rows, "partial": True}
    return preview.excerpt.table(upload.name)
