"""A study's first page, and what can be done to the study as a whole."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation import progress, roster, studies, uploads
from annotation.models import Study, Upload
from annotation.readiness import obstacle
from annotation.roles import RIGHTS, Right
from annotation.views.pages import absolute
from console import deeds
from console.access import actor, needs, researcher, study_view
from recruitment.debts import debts_of
from tabular.errors import InputError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MOVES = {"open": studies.open_study, "pause": studies.pause_study, "close": studies.close_study}


@require_safe
@study_view
@needs(Right.ENTER)
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    if Right.READ not in RIGHTS[study.role]:
        return redirect("study-ties", study.slug)
    link = absolute(request, study.entry_path)
    context = _fill(study) | {"link": link, "is_local": urlsplit(link).hostname in LOOPBACK}
    if study.state == Study.State.DRAFT:
        context |= {
            "obstacle": obstacle(study),
            "upload": Upload.objects.filter(study=study).first(),
            "job": uploads.latest_import(study),
            "people_needed": progress.people_needed(study),
        }
    return render(request, "console/setup/overview.html", context)


@require_safe
@study_view
def fill(request: HttpRequest, study: Study) -> HttpResponse:
    """Polled. `shown` is what the rest of the page takes the study to be."""
    context = _fill(study)
    if request.GET.get("shown") != context["stage"]:
        return HttpResponseClientRefresh()
    return render(request, "console/setup/fill.html", context)


@require_POST
@study_view
def move(request: HttpRequest, study: Study, verb: str) -> HttpResponse:
    MOVES[verb](study)
    return redirect("study", study.slug)


@require_POST
@study_view
def copy(request: HttpRequest, study: Study) -> HttpResponse:
    made = studies.copy_study(study, researcher(request))
    messages.success(request, f"This is a copy of “{study}”, without its participants and labels.")
    return redirect("study", made.slug)


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.OWN)
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        joined = roster.participants(study).count()
        context = _fill(study) | {"joined": joined, "debts": debts_of(study)}
        return render(request, "console/setup/delete.html", context)
    if request.POST.get("name", "").strip() != study.name:
        raise InputError(f"Nothing was deleted. To confirm, type the name exactly: {study}")
    deeds.delete_study(study, actor(request), waived="waived" in request.POST)
    messages.success(request, f"“{study}” is deleted.")
    return redirect("studies")


def _fill(study: Study) -> dict[str, Any]:
    arms, people = progress.fill_of([study])[study.pk], progress.people_by_arm(study)
    total = progress.total(arms)
    return {
        "study": study,
        "arms": [{"fill": fill, "arm": fill.arm, "people": people[fill.arm.pk]} for fill in arms],
        "total": total,
        "stage": "full" if total.full and study.state == Study.State.OPEN else study.state,
    }
