"""A whole study as one file: making it, and importing one."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from accounts.guests import NotAllowedError, check_not_guest
from annotation import logbook
from annotation.models import Study
from annotation.roles import Right
from archive import transfers
from console.access import actor, needs, researcher, study_view
from console.views.importing import job_progress
from jobs import control
from jobs.models import ACTIVE
from tabular import limits
from tabular.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.OWN)
def archive(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("action") == "discard":
            control.cancel_latest(transfers.EXPORT, study.subject)
            transfers.discard_export(study)
        else:
            transfers.start_export(study)
        return redirect("study-archive", study.slug)
    job = transfers.latest_export(study)
    if "poll" in request.GET:
        return job_progress(request, job)
    context: dict[str, object] = {"study": study, "job": job}
    if job and (file := transfers.finished_file(job)):
        context |= {"size": file.stat().st_size, "expiry": transfers.expiry_of(job)}
    return render(request, "console/archive/export.html", context)


@never_cache
@require_safe
@study_view
@needs(Right.OWN)
def download(request: HttpRequest, study: Study) -> HttpResponseBase:
    job = transfers.latest_export(study)
    if not (job and (file := transfers.finished_file(job))):
        messages.error(request, "No archive is ready. Make one first.")
        return redirect("study-archive", study.slug)
    logbook.record(study, actor(request), logbook.Action.EXPORT, "the whole study's archive")
    name = f"{study.slug}-{job.created_at:%Y-%m-%d}.zip"
    return FileResponse(file.open("rb"), as_attachment=True, filename=name)


@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: HttpRequest) -> HttpResponse:
    user, fault, name = researcher(request), "", request.POST.get("name", "").strip()
    try:
        check_not_guest(user, "import studies")
        if request.method == "POST":
            if (file := request.FILES.get("file")) is None:
                raise InputError("Choose an archive.")
            return redirect("archive-importing", transfers.start_import(file, user, name).pk)
    except NotAllowedError as error:
        raise PermissionDenied(str(error)) from error
    except InputError as error:
        fault = str(error)
    context = {
        "fault": fault,
        "name": name,
        "running": transfers.imports_of(user).filter(state__in=ACTIVE),
        "most": limits.FILE_BYTES >> 30,
    }
    return render(request, "console/archive/upload.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def importing(request: HttpRequest, job: int) -> HttpResponse:
    found = get_object_or_404(transfers.imports_of(researcher(request)), pk=job)
    if request.method == "POST":
        transfers.cancel_import(found)
        return redirect("archive-importing", job)
    if "poll" in request.GET:
        return job_progress(request, found)
    made = Study.objects.of(request.user).filter(pk=found.params.get("study", 0)).first()
    return render(request, "console/archive/importing.html", {"job": found, "made": made})
