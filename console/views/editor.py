"""A rubric's text beside a live preview of its form."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation import display, rubrics
from annotation.models import RubricVersion
from annotation.roles import Right
from annotation.taskform import TaskForm, render_live
from console.access import needs, researcher, rubrics_view
from console.views.rehearsal import sample_fields
from criteria import RubricError, builtin_names, parse_rubric, rubric_source

HOW_TO_USE = (
    "To use it, start a new study, or choose it in a study’s settings. To run a study again with "
    "it, copy that study first."
)


@never_cache
@rubrics_view
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(rubrics.visible_to(researcher(request)), pk=pk)
    return _act(request, version) if request.method == "POST" else _page(request, None, version)


@never_cache
@rubrics_view
@needs(Right.CHANGE)
def new(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _act(request, None)
    if (name := request.GET.get("from")) in builtin_names():
        return _page(request, rubric_source(name), None)
    return _page(request, render_to_string("console/rubrics/starter.yaml"), None)


@require_safe
@rubrics_view
def builtin(request: HttpRequest, name: str) -> HttpResponse:
    if name not in builtin_names():
        raise Http404
    source = rubric_source(name)
    context = {"name": name, "source": source, "preview": _preview(request, source)}
    return render(request, "console/rubrics/builtin.html", context)


@require_POST
@rubrics_view
def live(request: HttpRequest) -> HttpResponse:
    """The preview's form carries the text that it was drawn from, which may not be saved."""
    try:
        return HttpResponse(render_live(parse_rubric(request.POST.get("shown", "")), request.POST))
    except RubricError:
        return HttpResponseBadRequest()


def save(request: HttpRequest, source: str, version: RubricVersion | None) -> HttpResponse:
    user, began = researcher(request), timezone.now()
    try:
        if version is None:
            saved, why = rubrics.register(user, source), ""
        elif request.POST.get("opened") != version.saved_at.isoformat():
            saved = rubrics.register(user, source)
            why = f"{version} was saved elsewhere while you were editing it"
        else:
            saved = rubrics.revise(version, source, user)
            why = rubrics.why_kept(version, saved.name, user)
    except RubricError:
        messages.error(request, "Not saved: the rubric has mistakes. Your text is below.")
        return _page(request, source, version)
    if saved.saved_at < began:
        messages.info(request, f"Nothing new to save: {saved} has this very text.")
    elif saved == version:
        messages.success(request, f"Saved {saved} in place.")
    else:
        kept = f" {why}, so that version and its studies stay as they were." if why else ""
        what = "version" if saved.number > 1 else "rubric"
        messages.success(request, f"Saved as a new {what}, {saved}.{kept} {HOW_TO_USE}")
    return redirect("rubric", saved.pk)


def _act(request: HttpRequest, version: RubricVersion | None) -> HttpResponse:
    source = rubrics.with_plain_newlines(request.POST.get("source", ""))
    if "HX-Request" in request.headers:
        return render(request, "console/rubrics/update.html", _report(request, source, version))
    if request.POST.get("action") == "preview":
        return _page(request, source, version)
    return save(request, source, version)


def _page(request: HttpRequest, typed: str | None, version: RubricVersion | None) -> HttpResponse:
    """The editor, with a text that is not saved or else with the version's."""
    stored = version.source if version else ""
    source = stored if typed is None else typed
    context = _report(request, source, version) | {"source": source, "version": version}
    if version:
        context |= {
            "address": reverse("rubric", args=[version.pk]),
            "opened": request.POST.get("opened") or version.saved_at.isoformat(),
            "is_saved": typed is None,
            "uses": rubrics.arms_of(researcher(request)).filter(rubric=version),
            "preview": context.get("preview") or _preview(request, stored),
        }
    else:
        # Each starting point has its own address, under which the browser keeps unsaved text.
        start = "file" if request.FILES else request.GET.get("from")
        query = f"?{urlencode({'from': start})}" if start else ""
        context["address"] = reverse("rubric-new") + query
    return render(request, "console/rubrics/editor.html", context)


def _report(request: HttpRequest, source: str, version: RubricVersion | None) -> dict[str, Any]:
    """The text's mistakes or else its preview, and what saving it would do."""
    try:
        name = parse_rubric(source).name
    except RubricError as error:
        return {"problems": error.problems}
    return {"preview": _preview(request, source), "on_save": _on_save(request, name, version)}


def _on_save(request: HttpRequest, name: str, version: RubricVersion | None) -> str:
    user = researcher(request)
    why = rubrics.why_kept(version, name, user) if version else ""
    if version and not why:
        return f"Saving changes {version} in place, since labelling with it has not begun."
    known = RubricVersion.objects.filter(owner=user, name=name).exists()
    what = f"a new version of your “{name}”" if known else f"a new rubric of yours, “{name}”"
    return f"{why}, so saving a change makes {what}." if why else f"Saving makes {what}."


def _preview(request: HttpRequest, source: str) -> dict[str, Any]:
    """The answers that were tried in the last preview carry over."""
    rubric = parse_rubric(source)
    form = TaskForm(rubric, [sample_fields(rubric)], data=request.POST or None)
    return {"source": source, "form": form, **display.guidelines(rubric)}
