"""The researcher's studies, and making a new one."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts.guests import check_not_guest
from annotation import named, progress
from annotation.loading import load_uploaded_study
from annotation.models import Study
from annotation.roles import RIGHTS, Right, Role
from annotation.studies import create_study
from annotation.studyfile import Settings
from console.access import researcher
from console.forms.studies import ArmForm, NameForm, rubric_choices
from tabular.errors import InputError


@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    own = Study.objects.of(request.user, Right.ENTER).with_role()
    own = own.select_related("dataset").order_by("is_demo", "-pk")
    fills = progress.fill_of(own)
    rows = [
        {
            "study": study,
            "role": Role(study.role),
            "rights": RIGHTS[study.role],
            "arms": fills[study.pk],
            "total": progress.total(fills[study.pk]),
        }
        for study in own
    ]
    context = {
        "rows": rows,
        "has_own": any(not study.is_demo for study in own),
        "work": named.work_of(researcher(request)),
    }
    return render(request, "console/setup/studies.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    user, action = researcher(request), request.POST.get("action")
    check_not_guest(user, "make studies")
    data, choices = request.POST if action == "create" else None, rubric_choices(user)
    form = NameForm(data)
    arms = [ArmForm(choices, data, prefix=f"arm{n}", optional=n > 1) for n in (1, 2)]
    fault = ""
    try:
        if action == "upload":
            if (file := request.FILES.get("study_file")) is None:
                raise InputError("Choose a study file.")
            study = load_uploaded_study(file, request.FILES.getlist("files"), user)
            return redirect("study-import", study.slug)
        if all(each.is_valid() for each in (form, *arms)):
            with transaction.atomic():
                chosen = [arm.arm(user) for arm in arms if arm.has_changed()]
                study = create_study(user, Settings(**form.cleaned_data), chosen)
            return redirect("study-import", study.slug)
    except InputError as error:
        fault = str(error)
    return render(request, "console/setup/new.html", {"form": form, "arms": arms, "fault": fault})
