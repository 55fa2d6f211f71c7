from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from annotation.models import Study
from console.access import study_view
from reports import refreshing
from reports.freshness import freshness_of
from reports.layout import lay_out
from tabular.errors import InputError


@require_safe
@study_view
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    """A poll says in `shown` which figures it has, and gets them again only if they are old."""
    # What a sweep would do. With no worker, the job that then waits is how the page can tell.
    refreshing.start_where_due(Study.objects.filter(pk=study.pk))
    freshness = freshness_of(study)
    report, shown = freshness.report, request.GET.get("shown")
    version = report.computed_at.isoformat() if report.computed_at else "none"
    context = {"study": study, "freshness": freshness, "version": version}
    if shown != version and report.figures:
        context |= lay_out(report.figures, request.GET.get("outcome", ""))
    template = "agreement" if shown is None else "poll"
    return render(request, f"console/reports/{template}.html", context)


@require_POST
@study_view
def recompute(request: HttpRequest, study: Study) -> HttpResponse:
    refreshing.start(study)
    return redirect(reverse("study-agreement", args=[study.slug], query=request.GET))


@require_safe
@study_view
def download(request: HttpRequest, study: Study) -> HttpResponse:
    freshness = freshness_of(study)
    report = freshness.report
    if report.figures is None:
        raise InputError("Agreement has not been computed yet.")
    head = {"study": study.name, "computed_at": report.computed_at, "stale": freshness.stale}
    return JsonResponse(
        head | report.figures,
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={
            "Content-Disposition": content_disposition_header(True, f"{study.slug}-agreement.json")
        },
    )
