"""Sampling a study's items from uploaded comments."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.models import Study
from annotation.roles import Right
from annotation.uploads import check_can_import
from console.access import needs, study_view
from console.forms.threads import ColumnsForm, SamplingForm
from console.views.importing import job_progress
from reception import uploads
from reception.sampling import Sampling
from tabular.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.CHANGE)
def sample(request: HttpRequest, study: Study) -> HttpResponse:
    check_can_import(study)
    if not uploads.takes_threads(study):
        raise InputError("Threads need a rubric that shows replies, such as reply-reaction.")
    upload, job = uploads.waiting(study) or (None, None)
    if job is None and "started" in request.GET:
        return redirect("study-import", study.slug)
    tried = job.params if job else {"sampling": asdict(Sampling()), "columns": {}}
    form = SamplingForm(request.POST or None, tried["sampling"])
    columns = ColumnsForm(request.POST or None, tried["columns"])
    context: dict[str, Any] = {"study": study, "job": job, "form": form, "columns": columns}
    context["name"] = upload and upload.name.removesuffix(uploads.ENDING)
    if form.is_valid() and columns.is_valid():
        try:
            sampling, posts = form.sampling(), request.FILES.get("posts")
            if comments := request.FILES.getlist("comments"):
                upload = uploads.receive(study, comments, posts)
            elif posts or upload is None:
                raise InputError("Choose a file of comments.")
            uploads.start_sampling(upload, sampling, columns.named())
            return redirect(f"{request.path}?started")
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "console/setup/threads.html", context)


@require_safe
@study_view
@needs(Right.CHANGE)
def progress(request: HttpRequest, study: Study) -> HttpResponse:
    _, job = uploads.waiting(study) or (None, None)
    return job_progress(request, job)


@require_POST
@study_view
def cancel(request: HttpRequest, study: Study) -> HttpResponse:
    uploads.cancel_sampling(study)
    return redirect("study-threads", study.slug)
