"""Uploading a study's items, matching their columns, and watching the import."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation import previewing, uploads
from annotation.models import Study, Upload
from annotation.roles import Right
from annotation.studyfile import ImportSpec
from annotation.survey import guess
from console.access import needs, study_view
from console.forms.matching import MatchingForm, entries_for
from jobs.models import Job
from reception.uploads import takes_threads, waiting
from tabular.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.CHANGE)
def items_import(request: HttpRequest, study: Study) -> HttpResponse:
    uploads.check_can_import(study)
    job, upload = uploads.latest_import(study), Upload.objects.filter(study=study).first()
    if request.method == "POST" and not (upload and request.POST.get("upload") == str(upload.pk)):
        return redirect("study-import", study.slug)  # the form is of a file that has gone
    if upload is None:
        study.refresh_from_db()  # the import may have ended just now
        offer = {"study": study, "takes_threads": takes_threads(study)}
        return render(request, "console/setup/upload.html", offer)
    if waiting(study):
        return redirect(reverse("study-threads", args=[study.slug]) + "?started")
    if job and job.params["upload"] != upload.pk:
        job = None
    context: dict[str, Any] = {"study": study, "upload": upload, "job": job}
    if job and job.active:
        return render(request, "console/setup/importing.html", context)
    context |= _matching(request, upload, job)
    if "surveying" in context:
        return render(request, "console/setup/surveying.html", context)
    if (form := context.get("form")) and form.is_valid():
        uploads.start_import(upload, form.spec(upload.name))
        return redirect("study-import", study.slug)
    return render(request, "console/setup/matching.html", context)


@require_POST
@study_view
def upload(request: HttpRequest, study: Study) -> HttpResponse:
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose a file of items.")
    uploads.receive(study, file)
    return redirect("study-import", study.slug)


@require_safe
@study_view
@needs(Right.CHANGE)
def progress(request: HttpRequest, study: Study) -> HttpResponse:
    job = uploads.latest_import(study)
    return job_progress(request, job if job and job.active else previewing.latest_survey(study))


def job_progress(request: HttpRequest, job: Job | None) -> HttpResponse:
    """The answer to a poll: the bar while the job runs, and then a reload of the page."""
    if job is None or not job.active:
        return HttpResponseClientRefresh()
    return render(request, "console/job.html", {"job": job})


@require_POST
@study_view
def cancel(request: HttpRequest, study: Study) -> HttpResponse:
    uploads.cancel_import(study)
    return redirect("study-import", study.slug)


@require_POST
@study_view
def discard(request: HttpRequest, study: Study) -> HttpResponse:
    uploads.abandon(study)
    return redirect("study-import", study.slug)


def _matching(request: HttpRequest, upload: Upload, job: Job | None) -> dict[str, Any]:
    """The form as it was sent, or as the import that failed had it, or else with guesses."""
    sent = request.POST or request.GET
    tried = ImportSpec(**job.params["spec"]) if job and not sent else None
    source = tried.items.model_dump() if tried else sent
    reading = {key: source.get(key) or "" for key in ("encoding", "sheet")}
    if isinstance(preview := previewing.preview_of(upload, **reading), Job):
        return {"surveying": True, "job": preview}
    context: dict[str, Any] = {**reading, "sheets": preview.sheets, "job": tried and job}
    context["is_text"] = not upload.name.lower().endswith((".xlsx", ".parquet"))
    if (survey := preview.survey) is None:
        return context | {"fault": preview.fault}
    rubrics = uploads.rubrics_of(upload.study)
    entries: dict[str, Any] = request.POST.dict()
    if not entries:
        guessed = ImportSpec(items=guess(survey, rubrics, upload.name))
        entries = entries_for(guessed, survey, rubrics) | reading
        entries |= entries_for(tried, survey, rubrics) if tried else {}
    form = MatchingForm(survey, rubrics, entries, check=entries.get("action") == "import")
    return context | {"survey": survey, "form": form}
