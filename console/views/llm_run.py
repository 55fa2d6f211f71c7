"""One LLM run: its progress, failures and answers, and its buttons."""

from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from accounts.guests import check_not_guest
from annotation import display
from annotation.models import Study
from console import deeds
from console.access import actor, researcher, study_view
from console.forms.llm import ResumeForm
from console.views.labeltable import marked_pieces
from criteria import Checklist, Spans
from llm_autolabel import estimating, runs, summary
from llm_autolabel.models import Call, Cause, Connection, Run
from llm_autolabel.steps import SCORING
from llm_autolabel.units import Script, Unit, units_at
from tabular.errors import InputError

PAGE_SIZE = 20
NO_WORKER_AFTER = timedelta(seconds=20)
FILTERS: dict[str, dict[str, Any]] = {
    "": {},
    "differs": {"differs": True},
    "misquoted": {"misquoted": True},
    **{cause: {"cause": cause} for cause in Cause.values},
}


@require_safe
@study_view
def run(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    run = _run(study, pk)
    script, jobs = Script(run), list(runs.jobs_of(run))
    show = request.GET.get("show", "")
    final = run.calls.filter(final=True, **FILTERS.get(show, {})).order_by("item", "repeat")
    page = Paginator(final.defer("prompt", "reply"), PAGE_SIZE).get_page(request.GET.get("page"))
    calls = list(page)
    units = units_at(script, [(call.item_id, call.repeat) for call in calls])
    silent = all(job.alive_at < timezone.now() - NO_WORKER_AFTER for job in jobs)
    context = {
        "study": study,
        "run": run,
        "options": script.options,
        "budget": script.options.budget_on(run.connection),
        "summary": summary.summarise(run),
        "busy": bool(jobs) or run.state == Run.State.RUNNING,
        "no_worker": jobs and silent,
        "batches": list(run.batches.all()),
        "by_command": run.connection.origin == Connection.Origin.COMMAND,
        "form": ResumeForm(None, run),
        "show": show if show in FILTERS else "",
        "page": page,
        "answers": [_answer(call, unit) for call, unit in zip(calls, units, strict=True)],
        "prompts": estimating.exact_prompts(run),
    }
    return render(request, "console/llm/run.html", context)


@require_safe
@study_view
def calls(request: HttpRequest, study: Study, pk: int, item: int) -> HttpResponse:
    run = _run(study, pk)
    script, found = Script(run), get_object_or_404(run.dataset.items, pk=item)
    made = run.calls.filter(item=found, batch=None).order_by("repeat", "pk")
    context = {
        "study": study,
        "run": run,
        "item": found,
        "calls": [{"call": call, **estimating.describe_request(script, call)} for call in made],
    }
    return render(request, "console/llm/calls.html", context)


@require_POST
@study_view
def control(request: HttpRequest, study: Study, pk: int) -> HttpResponseBase:
    run, action = _run(study, pk), request.POST.get("action")
    if action == "pause":
        runs.pause(run)
    elif action == "cancel":
        runs.cancel(run)
    elif action == "delete":
        deeds.delete_run(run, actor(request))
        return redirect("study-models", study.slug)
    elif action in ("resume", "retry") and run.state != Run.State.RUNNING:
        check_not_guest(researcher(request), "spend on LLM runs")
        form = ResumeForm(request.POST, run)
        if not form.is_valid():
            raise InputError(" ".join(str(errors[0]) for errors in form.errors.values()))
        runs.resume(run, form.options, retry=action == "retry")
    return redirect("study-run", study.slug, run.pk)


def _run(study: Study, pk: int) -> Run:
    found = runs.of_study(study)
    return get_object_or_404(found.select_related("connection", "arm", "dataset"), pk=pk)


def _answer(call: Call, unit: Unit) -> dict[str, Any]:
    rubric, fields, answers = unit.script.rubric, unit.item.fields, unit.answers
    marks = list(unit.read.evidence)
    rows: dict[tuple[str, str], str] = {}
    for question in rubric.questions:
        if isinstance(question, Spans):
            marks += [span | {"field": question.field} for span in answers.get(question.name, ())]
        elif isinstance(question, Checklist):
            rows |= {(question.name, row.name): row.label for row in question.rows}
    values, own = unit.values, unit.own_score or {}
    return {
        "call": call,
        "failed": bool(call.cause) and call.step != SCORING,
        "item": unit.item,
        "texts": [
            (f, marked_pieces(fields[f.name], [m for m in marks if m["field"] == f.name]))
            for f in rubric.fields
            if fields.get(f.name)
        ],
        "given": display.describe_all(rubric, answers),
        "evidence": [
            (rows.get((e["question"], e["row"]), e["row"]), e["text"]) for e in unit.read.evidence
        ],
        "misquotes": [misquote["text"] for misquote in unit.read.misquotes],
        "derived": [
            {
                "label": d.label,
                "value": d.outcome.labels.get(values[d.name], values[d.name]),
                "own": d.outcome.labels.get(own[d.name], own[d.name]) if d.name in own else None,
                "differs": d.name in unit.differences,
            }
            for d in rubric.derived
            if d.name in values
        ],
    }
