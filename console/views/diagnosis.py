"""From a report to the rubric's next version."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.models import Study
from console.access import researcher, study_view
from console.views.editor import HOW_TO_USE
from criteria.dials import dials_of
from reports.diagnosis import versions


@require_POST
@study_view
def add_example(request: HttpRequest, study: Study, label_set: int, item: int) -> HttpResponse:
    found = get_object_or_404(study.label_sets(), pk=label_set)
    example = get_object_or_404(study.items(), pk=item)
    whose, explanation = (request.POST.get(key, "") for key in ("whose", "explanation"))
    saved = versions.add_example(study, found, example, whose, explanation, researcher(request))
    done = f"Item {example.key} is a worked example in {saved}, whose text is below."
    messages.success(request, f"{done} {_kept(study)}")
    return redirect("rubric", saved.pk)


@require_POST
@study_view
def save_variant(request: HttpRequest, study: Study, label_set: int) -> HttpResponse:
    version = versions.version_of(get_object_or_404(study.label_sets(), pk=label_set))
    dials = dials_of(version.parsed)
    settings = {
        name: dial.read(request.POST[name]) for name, dial in dials.items() if name in request.POST
    }
    saved = versions.save_variant(version, settings, researcher(request))
    check = "Check that its guidelines and examples still say what it scores."
    messages.success(request, f"Saved as {saved}. {check} {_kept(study)}")
    return redirect("rubric", saved.pk)


def _kept(study: Study) -> str:
    return f"{HOW_TO_USE} The labels of “{study}” stay as they are."
