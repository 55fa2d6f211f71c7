"""The tie-break queue. Until an item has its extra label, nothing of its votes is on the page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotation import display, tallies, ties
from annotation.ballots import Ballot, count, get_ballot
from annotation.models import Item, LabelSet, Study
from annotation.roles import RIGHTS, Right
from annotation.taskform import TaskForm, whole_number
from console.access import needs, researcher, study_view
from tabular.errors import InputError

NOT_NEEDED = "That tie needed no label any more. Yours is kept, as surplus."


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.ADJUDICATE)
def queue(request: HttpRequest, study: Study, source: int, outcome: str) -> HttpResponse:
    """`skipped` counts the ties that they have passed over, and `undo` is their last item."""
    ballot = get_ballot(study, source, outcome)
    skipped = max(0, whole_number(request.GET.get("skipped")))
    if request.method != "POST":
        return _next_page(request, ballot, skipped)
    item = get_object_or_404(study.items(), pk=whole_number(request.POST.get("item")))
    action, user = request.POST.get("action", "save"), researcher(request)
    query = {"skipped": skipped + (action == "skip")}
    try:
        if action == "save":
            form = TaskForm(ballot.arm.rubric.parsed, [item.fields], data=request.POST)
            if (answers := form.clean()) is None:
                if not ties.case_of(ballot, item.pk).step:  # an adjudicator may read no others
                    raise InputError("That item is not tied, so it needs no label.")
                return _render(request, ballot, item, "blind", form=form)
            if ties.break_tie(ballot, item.pk, user, answers[0]):
                query["undo"] = item.pk
            else:
                messages.warning(request, NOT_NEEDED)
        elif action == "decide":
            value = ballot.outcome.parse(request.POST.get("value", ""))
            ties.decide_tie(ballot, item.pk, user, value, request.POST.get("shown", ""))
            query["undo"] = item.pk
        elif action == "undo":
            ties.withdraw(ballot, item.pk, user)
            messages.success(request, "Your last label was taken back, and its tie waits again.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect(reverse("study-gold-ties", args=[study.slug, source, outcome], query=query))


def _next_page(request: HttpRequest, ballot: Ballot, skipped: int) -> HttpResponse:
    tally, _ = tallies.latest_tally(ballot, start=False)
    if tally is None:
        return redirect(_gold_page(ballot))
    standing = tallies.standing_of(ballot, tally)
    last = ties.case_of(ballot, whole_number(request.GET.get("undo")))
    # Their extra label left it tied, so the decision comes next, wherever it is in the queue.
    case = last if last.step else ties.next_case(ballot, standing, researcher(request), skipped)
    context: dict[str, Any] = {
        "left": len(standing.waiting),
        "skipped": skipped,
        "undo": last.item if last.verdict.status in LabelSet.Kind.values else None,
    }
    if case is None:
        return _render(request, ballot, None, "done", **context)
    item = ballot.study.items().get(pk=case.item)
    rubric, outcome, verdict = ballot.arm.rubric.parsed, ballot.outcome, case.verdict
    if case.step == LabelSet.Kind.TIE_BREAK:
        form = TaskForm(rubric, [item.fields])
        return _render(request, ballot, item, "blind", form=form, **context)
    values = outcome.categories or sorted(count([*verdict.votes, verdict.tie_break]), key=float)
    context |= {
        "texts": display.texts_of(rubric, item.fields),
        "shown": ties.fingerprint(verdict),
        "choices": [
            (str(v), outcome.labels.get(v, v), verdict.votes.get(v, 0), v == verdict.tie_break)
            for v in values
        ],
        "answered": verdict.tie_break is not None,
    }
    return _render(request, ballot, item, "decide", **context)


def _gold_page(ballot: Ballot) -> str:
    query = {"source": ballot.source.pk, "outcome": ballot.outcome.name}
    name = "study-gold" if Right.READ in RIGHTS[ballot.study.role] else "study-ties"
    return reverse(name, args=[ballot.study.slug], query=query)


def _render(
    request: HttpRequest, ballot: Ballot, item: Item | None, name: str, **context: Any
) -> HttpResponse:
    context |= display.guidelines(ballot.arm.rubric.parsed) | {
        "study": ballot.study,
        "ballot": ballot,
        "item": item,
        "gold_page": _gold_page(ballot),
        "links": {"work": request.get_full_path()},
    }
    return render(request, f"console/gold/{name}.html", context)
