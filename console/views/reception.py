"""Scorers of the text alone, and what can be done with a list of messages."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.guests import check_not_guest
from annotation import logbook, uploads
from annotation.models import Study
from console.access import actor, researcher, study_view
from console.downloads import attached
from console.views.llm import may_run
from console.views.reports import ask_of
from jobs import control
from jobs.models import Job
from llm_autolabel import connections
from reception.models import Score, Scorer
from reception.scoring import moderation, scorers
from reception.studies import message_field
from tabular.errors import InputError
from tabular.write import FORMATS, write_table
from training import allowed, extra
from training import scorer as model_scorer

MOST_REASONS = 3
DEED = "score with a model"


@study_view
def scorer_list(request: HttpRequest, study: Study) -> HttpResponse:
    field = message_field(study)
    if request.method == "POST":
        for scorer in _add(request, study):
            scorers.run(scorer)
        return redirect("study-scorers", study.slug)
    own = Job.objects.filter(subject__startswith=f"{study.subject}:scorer-")
    jobs, found = control.latest_of_each(own), list(scorers.scorers_of(study))
    failed = Score.objects.filter(scorer__in=[s for s in found if s.n_failed], numbers=None)
    reasons = failed.values_list("scorer", "failure").annotate(n=Count("pk")).order_by("-n")[:100]
    rows = [
        (s, jobs.get(s.subject), [each[1:] for each in reasons if each[0] == s.pk][:MOST_REASONS])
        for s in found
    ]
    context = {
        "study": study,
        "field": field,
        "scorers": rows,
        "busy": any(job.active for job in jobs.values()),
        "connections": connections.offered(),
        "classifiers": [(name, allowed.shown(name)) for name in allowed.names("classifiers")],
        "has_extra": extra.installed(),
        "may_run": may_run(request),
    }
    return render(request, "console/reception/scorers.html", context)


@require_POST
@study_view
def scorer_action(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    scorer = get_object_or_404(scorers.scorers_of(study), pk=pk)
    match request.POST.get("action"):
        case "run":
            if scorer.kind in (moderation.KIND, model_scorer.KIND):
                check_not_guest(researcher(request), DEED)
            if scorer.kind == model_scorer.KIND:
                allowed.for_researcher("classifiers", scorer.state["model"])
            scorers.run(scorer)
        case "stop":
            scorers.stop(scorer)
        case "remove":
            scorers.remove(scorer)
            logbook.record(study, actor(request), logbook.Action.DELETE, f"the scorer “{scorer}”")
    return redirect("study-scorers", study.slug)


@require_safe
@study_view
def download(request: HttpRequest, study: Study, format: str) -> HttpResponseBase:
    from reception.pages.listing import GROUPS, export_messages

    if format not in FORMATS:
        raise Http404
    ask = ask_of(request, study, "messages")
    pieces = write_table(*export_messages(ask), format)
    # A workbook is whole before its first piece, and may be refused.
    body = list(pieces) if format == "xlsx" else pieces
    name = ask.text("group") if ask.text("group") in GROUPS else "ponos"
    logbook.record(study, actor(request), logbook.Action.EXPORT, f"messages as {format}")
    response = StreamingHttpResponse(body, content_type=FORMATS[format])
    return attached(response, f"{study.slug}-{name}.{format}")


@require_POST
@study_view
def send(request: HttpRequest, study: Study) -> HttpResponse:
    from reception.pages.listing import send_to_people

    check_not_guest(researcher(request), "make studies")
    made = send_to_people(ask_of(request, study, "messages"), researcher(request))
    messages.success(request, f"This draft has the arms and settings of “{study}”, and no labels.")
    return redirect("study", made.slug)


def _add(request: HttpRequest, study: Study) -> list[Scorer]:
    from reception.scoring import importing
    from tabular.read import read_table

    def given(name: str) -> str:
        return request.POST.get(name, "").strip()

    if given("action") in ("moderate", "classify"):
        check_not_guest(researcher(request), DEED)
    if given("action") == "classify":
        model = allowed.for_researcher("classifiers", given("model"))
        return [model_scorer.add(study, model, given("label"))]
    if given("action") == "moderate":
        return [moderation.moderator(study, given("connection"))]
    if given("action") == "items":
        return importing.from_items(study, [given("column")])
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose a file of scores.")
    uploads.check_size(file)
    with NamedTemporaryFile() as copy:
        copy.writelines(file.chunks())
        copy.flush()
        table = read_table(Path(copy.name), name=file.name)
    columns = [name.strip() for name in given("columns").split(",") if name.strip()]
    return importing.from_table(study, table, given("id"), columns, given("name"))
