"""Who has taken part, how they did, and leaving them out."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from annotation import display, roster, screening
from annotation.models import Assignment, Participant, Study
from annotation.roles import Right
from annotation.views.pages import absolute
from console import deeds
from console.access import actor, needs, study_view
from console.views.labeltable import label_table
from criteria import Rubric
from recruitment.debts import debts_of
from tabular.errors import InputError

PAGE_SIZE = 50
MAX_REASON = 500


@require_safe
@study_view
def participants(request: HttpRequest, study: Study) -> HttpResponse:
    arms = {str(arm.pk): arm for arm in study.arms.all()}
    people = roster.participants(study)
    if arm := arms.get(request.GET.get("arm", "")):
        people = people.filter(arm=arm)
    if failed := bool(request.GET.get("failed")):
        people = people.filter(roster.FAILED_A_CHECK)
    page = Paginator(people, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "arms": arms.values(),
        "chosen_arm": arm,
        "failed": failed,
        "count": roster.head_count(study),
        "page": page,
        "rows": _summaries(study, roster.records_of(page)),
        "rules": screening.describe_rules(study.quality_plan.exclude_when).values(),
        "link": absolute(request, study.entry_path),
    }
    return render(request, "console/people/list.html", context)


@require_safe
@study_view
def participant(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    person = _find(study, pk)
    [record] = roster.records_of([person])
    rubric = person.arm.rubric.parsed
    labels = person.rater.labels.select_related("item").order_by("sequence", "item_id", "revision")
    page = Paginator(labels, PAGE_SIZE).get_page(request.GET.get("page"))
    looks = [label for repeat in record.repeats for label in (repeat.first, repeat.second)]
    prefetch_related_objects(looks, "item", "rubric")
    context = {
        "study": study,
        **_summaries(study, [record])[0],
        "main_outcome": rubric.outcomes.get(rubric.main_outcome or ""),
        "checks": [_check(rubric, check) for check in roster.checks_of(person)],
        "repeats": [_repeat(rubric, repeat) for repeat in record.repeats],
        "plot": _plot(record),
        "page": page,
        "table": label_table(list(page), rubric.outcomes),
        "max_reason": MAX_REASON,
        "debts": debts_of(study, person),
    }
    return render(request, "console/people/detail.html", context)


@require_POST
@study_view
def exclude(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    person = _find(study, pk)
    if person.rater.excluded:
        messages.info(request, f"{person} is excluded already.")
    else:
        reason = request.POST.get("reason", "").replace("\0", "").strip()[:MAX_REASON]
        reopened, filled = deeds.exclude(person, reason, actor(request))
        others = f" Others’ surplus work took their place on {_tasks(filled)}." if filled else ""
        messages.success(request, f"{person} is excluded, and {_tasks(reopened)} reopened.{others}")
    return redirect("study-participant", study.slug, pk)


@require_POST
@study_view
def restore(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    person = _find(study, pk)
    if not person.rater.excluded:
        messages.info(request, f"{person} is not excluded.")
    elif surplus := deeds.restore(person, actor(request)):
        messages.warning(
            request,
            f"{person} is restored. Others have taken their place on {_tasks(surplus)}: "
            "that work is surplus, and counts once a place comes free.",
        )
    else:
        messages.success(request, f"{person} is restored, and none of their work is surplus.")
    return redirect("study-participant", study.slug, pk)


@require_POST
@study_view
@needs(Right.OWN)
def erase(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    person = _find(study, pk)
    if not request.POST.get("sure"):
        raise InputError(f"Nothing was erased. Tick the box to confirm that {person} should be.")
    deeds.erase(person, actor(request), waived="waived" in request.POST)
    messages.success(request, f"{person} is erased.")
    return redirect("study-participants", study.slug)


def _find(study: Study, pk: int) -> Participant:
    return get_object_or_404(roster.participants(study), pk=pk)


def _tasks(count: int) -> str:
    return f"{count:,} task{pluralize(count)}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _summaries(study: Study, records: list[roster.Record]) -> list[dict[str, Any]]:
    conducts, paces = screening.conducts_of(records), screening.usual_paces(study)
    return [
        {
            "person": (person := record.participant),
            "record": record,
            "median": _duration(record.median_seconds),
            "total": _duration(record.total_seconds),
            "flags": screening.flags_of(conducts[person.pk], paces.get(person.arm_id)),
        }
        for record in records
    ]


def _check(rubric: Rubric, check: Assignment) -> dict[str, Any]:
    assert check.probe is not None
    expected, given = check.probe["expected"], check.probe["given"] or {}
    return {
        "assignment": check,
        "texts": display.texts_of(rubric, check.probe["fields"]),
        "expected": display.describe_all(rubric, expected),
        "given": display.describe_all(rubric, {q: given[q] for q in expected if q in given}),
    }


def _repeat(rubric: Rubric, repeat: roster.Repeat) -> dict[str, Any]:
    return {
        "item": repeat.second.item,
        "texts": display.texts_of(rubric, repeat.second.item.fields),
        "same": repeat.same,
        "table": label_table([repeat.first, repeat.second], rubric.outcomes),
    }


def _plot(record: roster.Record) -> dict[str, Any] | None:
    """Bars on a scale of 100. It ends at four times the median, or one break would flatten it."""
    if not (middle := record.median_seconds):
        return None
    longest = max(page.seconds for page in record.pages)
    top = min(longest, 4 * middle)
    bars = [
        {
            "page": page,
            "height": min(100, 100 * page.seconds / top),
            "time": _duration(page.seconds),
        }
        for page in record.pages
    ]
    return {
        "bars": bars,
        "slots": max(len(bars), 30),
        "top": _duration(top),
        "cut": top < longest,
        "median": 100 * middle / top,
    }
