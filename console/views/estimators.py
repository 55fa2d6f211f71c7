"""Training estimators of PONOS, and trying them on a typed message."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.guests import check_not_guest
from annotation.models import Study
from console.access import actor, researcher, study_view
from console.forms.estimators import EstimatorForm
from criteria.values import read_number
from jobs import control
from llm_autolabel import connections
from llm_autolabel.money import dollars
from reception.studies import message_field
from tabular.errors import InputError
from training import allowed, extra
from training.estimators import managing, questions
from training.estimators.describing import describe
from training.estimators.plans import ROLES, Method


@study_view
def estimator_list(request: HttpRequest, study: Study) -> HttpResponse:
    message_field(study)
    if (method := request.GET.get("method", Method.TFIDF)) not in Method.values:
        raise Http404
    sources = managing.label_sources(study)
    form = EstimatorForm(method, sources, request.POST if request.method == "POST" else None)
    if form.is_bound:
        check_not_guest(researcher(request), "train models")
    if form.is_valid():
        try:
            if method in ROLES:
                allowed.for_researcher(ROLES[method], form.cleaned_data["model"])
            managing.start(study, method, **form.cleaned_data)
            return redirect("study-estimators", study.slug)
        except InputError as error:
            form.add_error(None, str(error))
    jobs = control.latest_of_each(control.under(study.subject).filter(kind=managing.KIND))
    rows = [
        (each, jobs.get(each.subject), describe(each), each.spent > 1e-9 and dollars(each.spent))
        for each in managing.estimators_of(study).select_related("instrument")
    ]
    context = {
        "study": study,
        "estimators": rows,
        "busy": any(job.active for job in jobs.values()),
        "method": method,
        "methods": Method.choices,
        "form": form,
        "has_labels": bool(sources),
        "lacks_extra": method in ROLES and not extra.installed(),
        "lacks_connection": method == Method.LLM and not connections.offered(),
    }
    return render(request, "console/estimators/list.html", context)


@require_POST
@study_view
def estimator_action(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    estimator = get_object_or_404(managing.estimators_of(study), pk=pk)
    match request.POST.get("action"):
        case "run":
            check_not_guest(researcher(request), "train models")
            managing.check_allowed(estimator)
            typed = request.POST.get("budget", "").strip()
            if (budget := read_number(typed)) is None and typed:
                raise InputError("A budget is a number of dollars above 0.")
            managing.run(estimator, budget=budget)
        case "stop":
            managing.stop(estimator)
        case "remove":
            managing.discard(estimator, actor(request))
    return redirect("study-estimators", study.slug)


@study_view
def try_message(request: HttpRequest, study: Study) -> HttpResponse:
    field, error = message_field(study), ""
    assert study.dataset is not None
    ready = list(managing.estimators_of(study).filter(ready=True))
    answers = questions.answers(study, request.GET.get("question", "").replace("\0", ""))
    typed = (answers and answers[0][0].fields) or dict.fromkeys(study.dataset.shared_fields, "")
    chosen = [estimate.estimator for estimate, _ in answers] or ready
    if request.method == "POST":
        check_not_guest(researcher(request), "run models")
        typed = {name: request.POST.get(f"field-{name}", "") for name in typed}
        chosen = [each for each in ready if str(each.pk) in request.POST.getlist("estimator")]
        try:
            for estimator in chosen:
                managing.check_allowed(estimator)
            query = {"question": questions.ask(study, chosen, typed)}
            return redirect(reverse("study-estimate", args=[study.slug], query=query))
        except InputError as mistake:
            error, answers = str(mistake), []
    context = {
        "study": study,
        "field": field,
        "typed": [(name, typed.get(name, "")) for name in study.dataset.shared_fields],
        "ready": ready,
        "chosen": chosen,
        "error": error,
        "answers": [(questions.summarise(estimate), job) for estimate, job in answers],
        "busy": any(job for _, job in answers),
        "most": questions.MAX_LENGTH,
    }
    return render(request, "console/estimators/try.html", context)
