"""Everything after consent, at one address: a request saves a page and answers with the next."""

import math
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from annotation import assigning, comprehension, display, leaving, submitting
from annotation.models import Arm, Assignment, Participant, Study
from annotation.seats import assignment_at, put_down, seated
from annotation.taskform import TaskForm, render_live, whole_number
from annotation.views.pages import absolute, key_of, links_for, page, participant_of
from annotation.views.taskpage import blank_task_page

Page = tuple[str, dict[str, Any]]  # a template's name and its context


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def work(request: HttpRequest, token: str) -> HttpResponse:
    with seated(token, key_of(request)) as participant:
        if participant is None:
            leave = HttpResponseClientRedirect if "HX-Request" in request.headers else redirect
            return leave(links_for(token).entry)
        name, context = _act(request, participant) or _current(participant)
    # After the commit: the page that acknowledges a label is never sent for one that was lost.
    if name == "task" and context["form"].is_blank:
        return blank_task_page(request, token, **context)
    return page(request, token, name, study=participant.arm.study, **context)


@login_not_required
@require_POST
def live(request: HttpRequest, token: str) -> HttpResponse:
    return HttpResponse(render_live(_arm(request, token).rubric.parsed, request.POST))


@login_not_required
@never_cache
@require_safe
def guidelines(request: HttpRequest, token: str) -> HttpResponse:
    if (participant := participant_of(request, token)) is None:
        return redirect(links_for(token).entry)
    return page(request, token, "guidelines", for_reference=True, **_guidelines(participant))


def _arm(request: HttpRequest, token: str) -> Arm:
    arms = Arm.objects.select_related("rubric")
    return get_object_or_404(arms, participants__key=key_of(request), study__token=token)


def _act(request: HttpRequest, participant: Participant) -> Page | None:
    """Do what the pressed button says. None means: show the page that is now current."""
    action, data = request.POST.get("action", "save"), request.POST
    if participant.withdrawn:  # from a tab that was left open
        return None
    if action == "begin":
        comprehension.attempt(participant, data)
        if not participant.briefed and not participant.ending:
            unanswered = None in comprehension.marks(participant.arm, data)
            return _briefing(participant, data, unanswered=unanswered)
    elif action == "finish" and not participant.ending and not participant.tasks_wanted:
        leaving.end(participant, Participant.Ending.COMPLETED)
    elif action == "stop":
        put_down(participant)
        path = reverse("annotate:resume", args=[participant.arm.study.token, participant.key])
        return "stopped", {"participant": participant, "resume_url": absolute(request, path)}
    elif assignment := assignment_at(participant, whole_number(data.get("step"))):
        if action == "back":
            return _earlier(participant, assignment)
        # The form names the revision that it was drawn from, so a second click, a retry or
        # another tab stores nothing more.
        if action in ("save", "skip") and whole_number(data.get("revision")) != assignment.revision:
            name, context = _current(participant)
            return name, context | {"already_saved": True}
        if action == "save":
            return _save(participant, assignment, data)
        if action == "skip" and not assignment.finished:
            submitting.skip(participant, assignment, submitting.entries_of(participant, assignment))
    return None


def _save(participant: Participant, assignment: Assignment, data: QueryDict) -> Page | None:
    rubric = participant.arm.rubric.parsed
    entries = submitting.entries_of(participant, assignment)
    form = TaskForm(rubric, [entry.fields for entry in entries], data=data)
    if (answers := form.clean()) is None:
        return _task(participant, assignment, form)
    submitting.submit(participant, assignment, entries, answers)
    if assignment.kind == Assignment.Kind.PRACTICE:
        example = rubric.examples[assignment.step - 1]
        return "feedback", display.feedback(rubric, example, answers[0])
    return None


def _earlier(participant: Participant, assignment: Assignment) -> Page | None:
    earlier = assigning.previous_assignment(participant, assignment.step) or assignment
    if not earlier.finished:
        return None
    entries = submitting.entries_of(participant, earlier)
    saved = submitting.saved_answers(participant, earlier, entries)
    form = TaskForm(participant.arm.rubric.parsed, [e.fields for e in entries], initial=saved)
    return _task(participant, earlier, form)


def _current(participant: Participant) -> Page:
    over = participant.ending or participant.rater.excluded
    if not participant.briefed and not over and participant.arm.study.state == Study.State.OPEN:
        return _briefing(participant, {})
    if assignment := assigning.current_assignment(participant):
        entries = submitting.entries_of(participant, assignment)
        form = TaskForm(participant.arm.rubric.parsed, [entry.fields for entry in entries])
        return _task(participant, assignment, form)
    if participant.ending or participant.rater.excluded:
        # Being left out of the analysis is not a way of ending, and changes nothing for them.
        ending = participant.ending or Participant.Ending.COMPLETED.value
        shown = Participant.Ending.WITHDREW.value if participant.withdrawn else ending
        return "closing", {"ending": shown, "pages_done": participant.pages_done}
    if participant.arm.study.state == Study.State.OPEN and participant.rest_until:
        left = participant.rest_until - participant.seen_at
        return "rest", {"minutes": math.ceil(left.total_seconds() / 60)}
    return "not_open", {}


def _task(participant: Participant, assignment: Assignment, form: TaskForm) -> Page:
    """Only plain values go to the template, so that it has nothing to give away."""
    practice = assignment.kind == Assignment.Kind.PRACTICE
    return "task", {
        "form": form,
        "step": str(assignment.step),
        "revision": str(assignment.revision),
        "practice": practice,
        "correcting": assignment.finished,
        "blur": participant.arm.study.care_plan.blur,
        "can_go_back": not practice and assignment.step > participant.practice_pages + 1,
        "done": str(participant.pages_done),
        "total": str(max(participant.pages_wanted, participant.pages_done)),
    }


def _briefing(participant: Participant, data: Mapping[str, Any], **more: Any) -> Page:
    return "guidelines", _guidelines(participant) | comprehension.quiz(participant, data) | more


def _guidelines(participant: Participant) -> dict[str, Any]:
    practising = participant.step <= participant.practice_pages
    rubric = participant.arm.rubric.parsed
    return display.guidelines(rubric, participant.practice_pages if practising else 0)
