"""A study's targets, texts and arms, and its study file."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import loading, studies
from annotation.models import Study
from console import deeds
from console.access import actor, researcher, study_view
from console.downloads import YAML, attached
from console.forms.settings import SettingsForm
from console.forms.studies import ArmForm, rubric_choices
from tabular.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    form = SettingsForm(studies.settings_of(study), request.POST or None)
    if form.is_valid():
        try:
            studies.change_settings(study, form.settings)
        except InputError as error:
            form.add_error(None, str(error))
            study.refresh_from_db()
        else:
            messages.success(request, "The settings are saved.")
            return redirect("study-settings", study.slug)
    choices = rubric_choices(researcher(request))
    arms: list[dict[str, Any]] = []
    for arm in study.arms.select_related("rubric"):
        change = ArmForm(choices, prefix=f"arm{arm.pk}")
        change.initial["rubric"] = arm.rubric_id
        arms.append({"arm": arm, "form": None if studies.is_in_use(arm) else change})
    versions = {row["arm"].rubric for row in arms}
    files = {loading.rubric_reference(version): version for version in versions}
    context = {
        "study": study,
        "form": form,
        "arms": arms,
        "new_arm": ArmForm(choices),
        "rubric_files": sorted((n, v.pk) for n, v in files.items() if n != v.name),
    }
    return render(request, "console/setup/settings.html", context)


@require_POST
@study_view
def add_arm(request: HttpRequest, study: Study) -> HttpResponse:
    form = _arm_form(request, "arm")
    with transaction.atomic():
        arm = studies.add_arm(study, *form.arm(researcher(request)))
    messages.success(request, f"The arm “{arm}” is added.")
    return redirect("study-settings", study.slug)


@require_POST
@study_view
def change_rubric(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    arm, form = get_object_or_404(study.arms, pk=pk), _arm_form(request, f"arm{pk}")
    with transaction.atomic():
        _, version = form.arm(researcher(request))
        studies.change_rubric(arm, version)
    messages.success(request, f"“{arm}” now has the rubric {version}.")
    return redirect("study-settings", study.slug)


@require_POST
@study_view
def remove_arm(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    arm = get_object_or_404(study.arms, pk=pk)
    deeds.remove_arm(arm, actor(request))
    messages.success(request, f"The arm “{arm}” is removed.")
    return redirect("study-settings", study.slug)


@require_safe
@study_view
def study_file(request: HttpRequest, study: Study) -> HttpResponse:
    return attached(HttpResponse(loading.dump_study(study), YAML), f"{study.slug}.yaml")


def _arm_form(request: HttpRequest, prefix: str) -> ArmForm:
    form = ArmForm(rubric_choices(researcher(request)), request.POST, prefix=prefix)
    if not form.is_valid():
        raise InputError(
            str(form.errors["name"][0]) if "name" in form.errors else "Choose a rubric."
        )
    return form
