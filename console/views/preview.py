"""Trying an arm as an annotator, on the annotator's own pages. Nothing here writes."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation import comprehension, display
from annotation.models import Arm, Assignment, Participant, Study
from annotation.readiness import check_items_fit
from annotation.roles import Right
from annotation.taskform import TaskForm, render_live, whole_number
from annotation.views.pages import Links
from annotation.views.work import Page, _briefing, _task
from console.access import needs, study_view
from console.views.rehearsal import Rehearsal, begin


@never_cache
@study_view
@needs(Right.READ)
def preview(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    arm = _arm(study, pk)
    if study.dataset:
        check_items_fit(arm)
    if request.method != "POST":
        return _render(request, arm, "consent")
    if request.POST.get("action") == "decline":
        return _render(request, arm, "declined")
    if rehearsal := Rehearsal.resume(arm, request.POST.get("page", "")):
        name, context = _act(request, rehearsal) or _current(rehearsal)
    else:
        rehearsal = begin(arm)
        name, context = _briefing(rehearsal.participant, {})
    return _render(request, arm, name, rehearsal.sealed(), **context)


@require_POST
@study_view
@needs(Right.ENTER)
def live(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    return HttpResponse(render_live(_arm(study, pk).rubric.parsed, request.POST))


@require_safe
@study_view
def guidelines(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    arm = _arm(study, pk)
    context = display.guidelines(arm.rubric.parsed)
    return _render(request, arm, "guidelines", for_reference=True, **context)


def _arm(study: Study, pk: int) -> Arm:
    return get_object_or_404(study.arms.select_related("rubric"), pk=pk)


def _act(request: HttpRequest, rehearsal: Rehearsal) -> Page | None:
    """Do what the pressed button says. None means: show the page that is now current."""
    action, assignment = request.POST.get("action", "save"), rehearsal.assignment
    if action == "begin":
        return _comprehension(rehearsal, request.POST)
    if action == "finish":
        return _closing(rehearsal)
    if action == "stop":
        link = "(Each participant gets a link of their own.)"
        return "stopped", {"participant": rehearsal.participant, "resume_url": link}
    if action == "back":
        rehearsal.step = max(1, rehearsal.step - 1)
        return None
    if assignment and action == "save":
        return _save(rehearsal, assignment, request.POST)
    if assignment and action == "skip":
        rehearsal.answers.setdefault(str(assignment.step), None)
    rehearsal.go_on()
    return None


def _comprehension(rehearsal: Rehearsal, data: QueryDict) -> Page | None:
    """None if they may begin. The form carries the number of attempts that have failed."""
    marks, participant = comprehension.marks(rehearsal.arm, data), rehearsal.participant
    if all(marks):
        return None
    failed = max(0, whole_number(data.get("failed_attempts"))) + (None not in marks)
    if failed >= comprehension.ATTEMPTS:
        return "closing", {"ending": Participant.Ending.FAILED_COMPREHENSION.value}
    participant.failed_attempts = failed
    return _briefing(participant, data, unanswered=None in marks)


def _save(rehearsal: Rehearsal, assignment: Assignment, data: QueryDict) -> Page | None:
    rubric = rehearsal.arm.rubric.parsed
    form = TaskForm(rubric, rehearsal.fields(assignment), data=data)
    if (answers := form.clean()) is None:
        return _task(rehearsal.participant, assignment, form)
    rehearsal.answers[str(assignment.step)] = answers
    rehearsal.go_on()
    if assignment.kind == Assignment.Kind.PRACTICE:
        example = rubric.examples[assignment.step - 1]
        return "feedback", display.feedback(rubric, example, answers[0])
    return None


def _current(rehearsal: Rehearsal) -> Page:
    if (assignment := rehearsal.assignment) is None:
        return _closing(rehearsal)
    saved = rehearsal.answers.get(str(assignment.step))
    form = TaskForm(rehearsal.arm.rubric.parsed, rehearsal.fields(assignment), initial=saved)
    return _task(rehearsal.participant, assignment, form)


def _closing(rehearsal: Rehearsal) -> Page:
    return "closing", {"pages_done": rehearsal.participant.pages_done}


def _render(
    request: HttpRequest, arm: Arm, name: str, sealed: str = "", **context: Any
) -> HttpResponse:
    here, live, guidelines = (
        reverse(f"study-preview{part}", args=[arm.study.slug, arm.pk])
        for part in ("", "-live", "-guidelines")
    )
    context |= {
        "study": arm.study,
        "links": Links(entry=here, work=here, live=live, guidelines=guidelines),
        "preview": {
            "arm": arm.name,
            "exit": reverse("study", args=[arm.study.slug]),
            "page": sealed,
        },
    }
    return render(request, f"annotation/{name}.html", context)
