"""Every report's page, plots and downloads. What each one holds is in `reports.pages`."""

from csp.decorators import csp_update
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.http import urlencode
from django.views.decorators.http import require_POST, require_safe

from annotation.logbook import Action, Actor, record
from annotation.models import Study
from console.access import actor, study_view
from console.downloads import attached
from reports import downloads
from reports.ask import Ask
from reports.charts.canvas import NARROW, WIDE
from reports.document import Document, plot_in
from reports.freshness import Answer, answer, stored
from reports.pages import PAGES
from reports.sources import peers_among
from tabular.errors import InputError

# These say how to show a report, not what to compute.
DISPLAY = {"shown", "narrow", "dark"}
OUT_OF_DATE = "Out of date: labels have changed since."


@require_safe
@study_view
def report(request: HttpRequest, study: Study, page: str = "agreement") -> HttpResponse:
    """A poll says in `shown` which figures it has, and gets them again only if they are old."""
    ask, shown = ask_of(request, study, page), request.GET.get("shown")
    found = answer(ask, patient=shown is not None)
    context = {
        "study": study,
        "page": ask.page,
        "pages": [each for each in PAGES.values() if each.listed and each.fits(study)],
        "path": ask.link(page),
        "query": urlencode(ask.query | {"shown": [found.version]}, doseq=True),
        "answer": found,
        "changed": shown != found.version,
    }
    return render(request, f"console/reports/{'page' if shown is None else 'poll'}.html", context)


@require_POST
@study_view
def recompute(request: HttpRequest, study: Study, page: str) -> HttpResponse:
    ask = ask_of(request, study, page)
    answer(ask, afresh=True)
    return redirect(reverse("study-report", args=[study.slug, page], query=ask.query))


@require_safe
@study_view
def figures(request: HttpRequest, study: Study, page: str) -> HttpResponse:
    found, document = _computed(request, study, page)
    head = {
        "study": study.slug,
        "computed_at": found.report.computed_at,
        "stale": found.stale,
        "simulated": document.simulated,
    }
    response = JsonResponse(head | document.data, json_dumps_params={"indent": 2})
    record(study, actor(request), Action.EXPORT, f"the figures of the report “{page}”")
    return attached(response, f"{study.slug}-{page}.json")


@require_safe
@study_view
def download(request: HttpRequest, study: Study, page: str, name: str, format: str) -> HttpResponse:
    found, _ = _computed(request, study, page)
    return report_file(study, actor(request), page, found, name, format)


def report_file(
    study: Study, by: Actor, page: str, found: Answer, name: str, format: str
) -> HttpResponse:
    """An exhibit of a report that has been computed, or "all" of them as "zip"."""
    document = found.document
    assert document is not None
    if found.stale:
        document.mark(OUT_OF_DATE)
    exhibit = document.exhibits.get(name)
    if (name, format) == ("all", "zip"):
        name, content = page, downloads.zipped(document)
    elif exhibit and format in downloads.formats_of(exhibit):
        content = downloads.file_of(exhibit, format)
    else:
        raise Http404
    record(study, by, Action.EXPORT, f"{name}.{format} of the report “{page}”")
    response = HttpResponse(content, downloads.MEDIA_TYPES[format])
    return attached(response, f"{study.slug}-{name}.{format}")


@require_safe
@csp_update({"style-src": ["'unsafe-inline'"]})  # Firefox holds an image to its own policy
@study_view
def picture(request: HttpRequest, study: Study, page: str, name: str) -> HttpResponse:
    """A plot of the stored report, so that it matches the page around it."""
    from reports.charts.rendering import render as draw

    found = Answer(stored(ask_of(request, study, page)))
    if (plot := plot_in(found.report.document, name)) is None:
        raise Http404
    width = NARROW if "narrow" in request.GET else WIDE
    response = HttpResponse(draw(plot, "svg", width, dark="dark" in request.GET), "image/svg+xml")
    if request.GET.get("shown") == found.version:
        patch_cache_control(response, private=True, max_age=3600)
    return response


def ask_of(request: HttpRequest, study: Study, page: str) -> Ask:
    if page not in PAGES:
        raise Http404
    peers = peers_among(Study.objects.of(request.user), study) if PAGES[page].peers else []
    query = {
        name: [value.replace("\0", "") for value in values]
        for name, values in request.GET.lists()
        if name not in DISPLAY and "\0" not in name
    }
    return Ask(study, PAGES[page], query, peers)


def _computed(request: HttpRequest, study: Study, page: str) -> tuple[Answer, Document]:
    found = answer(ask_of(request, study, page))
    if found.document is None:
        raise InputError("This report is still being computed. Its page shows the progress.")
    if found.document.error:
        raise InputError(found.document.error)
    return found, found.document
