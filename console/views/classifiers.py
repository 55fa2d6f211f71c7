"""A study's classifiers: training one, adding a pretrained one, and what can be done with them."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.guests import check_not_guest
from annotation.models import Study
from annotation.roles import Right
from console.access import actor, needs, researcher, study_view
from console.forms.classifiers import MappingForm, PretrainedForm, TrainForm
from console.views.llm import may_run
from jobs import control
from tabular.errors import InputError
from training import allowed, classifiers, extra, heads, removing
from training.distilling import starting

DEED = "run or train models"


@require_safe
@study_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    own = control.under(study.subject).filter(kind__in=[starting.KIND, classifiers.KIND])
    jobs = control.latest_of_each(own)
    trained = list(study.trained_models.defer("seen").reverse())
    raters = {each: jobs.get(each.subject) for each in classifiers.of_study(study).reverse()}
    rater_of = {each.trained_id: (each, job) for each, job in raters.items()}
    context = {
        "study": study,
        "trained": [(m, jobs.get(m.subject), *rater_of.get(m.pk, (None, None))) for m in trained],
        "raters": [pair for pair in raters.items() if pair[0].trained not in trained],
        "others": _others(request, study),
        "busy": any(job.active for job in jobs.values()),
        "has_extra": extra.installed(),
        "may_run": may_run(request),
    }
    return render(request, "console/training/classifiers.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.CHANGE)
def train(request: HttpRequest, study: Study) -> HttpResponse:
    check_not_guest(researcher(request), DEED)
    context: dict[str, Any] = {"study": study, "has_extra": extra.installed()}
    if teachers := starting.teachers(study):
        form = TrainForm(request.POST or None, study, teachers, _others(request, study))
        try:
            if form.is_valid():
                with transaction.atomic():
                    starting.start(form.save())
                return redirect("study-classifiers", study.slug)
        except InputError as error:
            form.add_error(None, str(error))
        context["form"] = form
    return render(request, "console/training/train.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.CHANGE)
def add(request: HttpRequest, study: Study) -> HttpResponse:
    """The query holds the first step's choices. The second says what the model's labels mean."""
    check_not_guest(researcher(request), DEED)
    form = PretrainedForm(request.GET or None, study)
    context: dict[str, Any] = {"study": study, "form": form, "has_extra": extra.installed()}
    try:
        if form.is_valid():
            given = form.cleaned_data
            model = allowed.for_researcher("classifiers", given["model"])
            head, outcome = heads.head_of(model), form.outcomes[given["outcome"]]
            mapping = MappingForm(request.POST if request.method == "POST" else None, head, outcome)
            context |= {"mapping": mapping, "head": head, "outcome": outcome}
            context["model"] = allowed.shown(model)
            if mapping.is_valid():
                how = {"name": given["name"], "fields": given.get("read", ())}
                classifiers.run(
                    classifiers.add_pretrained(study, model, outcome.name, mapping.written, **how)
                )
                return redirect("study-classifiers", study.slug)
    except InputError as error:
        context["error"] = str(error)
    return render(request, "console/training/add.html", context)


@require_POST
@study_view
def model_action(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    model = get_object_or_404(study.trained_models, pk=pk)
    match request.POST.get("action"):
        case "run":
            check_not_guest(researcher(request), DEED)
            starting.check_allowed(model)
            starting.start(model)
        case "label":
            check_not_guest(researcher(request), DEED)
            studies = Study.objects.of(request.user, Right.CHANGE)
            other = get_object_or_404(studies, slug=request.POST.get("study", "").replace("\0", ""))
            classifiers.run(classifiers.add_trained(other, model))
            return redirect("study-classifiers", other.slug)
        case "stop":
            starting.stop(model)
        case "remove":
            removing.remove(model, actor(request))
            messages.success(request, f"“{model}” is removed.")
    return redirect("study-classifiers", study.slug)


@require_POST
@study_view
def rater_action(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    classifier = get_object_or_404(study.classifiers, pk=pk)
    match request.POST.get("action"):
        case "run":
            check_not_guest(researcher(request), DEED)
            classifiers.check_allowed(classifier)
            classifiers.run(classifier)
        case "stop":
            classifiers.stop(classifier)
        case "remove":
            removing.remove(classifier, actor(request))
            messages.success(request, f"“{classifier}” is removed.")
    return redirect("study-classifiers", study.slug)


@require_safe
@study_view
def download(request: HttpRequest, study: Study, pk: int) -> HttpResponseBase:
    from training.distilling.download import folder_name, zipped

    model = get_object_or_404(study.trained_models, pk=pk)
    file = zipped(model, actor(request))
    return FileResponse(file, as_attachment=True, filename=f"{folder_name(model)}.zip")


def _others(request: HttpRequest, study: Study) -> list[Study]:
    """The studies with other items, to which this researcher may add a rater."""
    studies = Study.objects.of(request.user, Right.CHANGE).filter(dataset__isnull=False)
    return list(studies.exclude(dataset=study.dataset_id or 0).order_by("name"))
