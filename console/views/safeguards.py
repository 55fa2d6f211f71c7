"""A study's quality checks, exclusion rules and care for its participants."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotation import screening
from annotation.models import Study
from annotation.safeguards import set_safeguards
from annotation.studyfile import Safeguards
from console.access import study_view
from console.forms.safeguards import QualityForms
from console.forms.settings import SettingsForm
from tabular.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
def safeguards(request: HttpRequest, study: Study) -> HttpResponse:
    data, fault = request.POST or None, ""
    care = SettingsForm(study.care_plan, data)
    # The form of an opened study has no quality part. One that was drawn before it opened does.
    editable = "known-TOTAL_FORMS" in data if data else study.state == Study.State.DRAFT
    forms = QualityForms(study, data) if editable else None
    if data:
        quality = forms.cleaned() if forms else study.quality_plan
        fault = "See the marked fields."
        if care.is_valid() and quality:
            try:
                set_safeguards(study, Safeguards(quality=quality, care=care.settings))
            except InputError as error:
                fault = str(error)
                study.refresh_from_db()
            else:
                messages.success(request, "The safeguards are saved.")
                return redirect("study-safeguards", study.slug)
    rules = screening.describe_rules(study.quality_plan.exclude_when).values()
    context = {"study": study, "care": care, "forms": forms, "fault": fault, "rules": rules}
    return render(request, "console/setup/safeguards.html", context)
