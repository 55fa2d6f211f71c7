"""A study's LLM runs: the list, and starting one."""

from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts.guests import check_not_guest
from annotation.models import LabelSet, Rater, Study
from annotation.roles import Right
from console.access import needs, researcher, study_view
from console.forms.llm import RunForm
from llm_autolabel import connections, estimating
from llm_autolabel import runs as running
from llm_autolabel.models import Run
from tabular.errors import InputError

TRIALS_SHOWN = 10


@require_safe
@study_view
def runs(request: HttpRequest, study: Study) -> HttpResponse:
    found = running.of_study(study).order_by("-pk")
    found = found.select_related("connection").defer("requests", "rubric_source")
    simulated = Exists(Rater.objects.filter(label_set=OuterRef("pk"), simulated=True))
    others = LabelSet.objects.filter(study=study, kind=LabelSet.Kind.MODEL, run=None)
    others = others.filter(classifier=None)
    shown = [*found.exclude(label_set=None), *found.filter(label_set=None)[:TRIALS_SHOWN]]
    context = {
        "study": study,
        "runs": shown,
        "busy": any(run.state == Run.State.RUNNING for run in shown),
        "others": others.select_related("arm").annotate(simulated=simulated),
        "connections": connections.offered(),
        "may_run": may_run(request),
    }
    return render(request, "console/llm/runs.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.CHANGE)
def new_run(request: HttpRequest, study: Study) -> HttpResponseBase:
    check_not_guest(researcher(request), "start LLM runs")
    arms, offered = list(study.arms.select_related("rubric")), connections.offered()
    if not (offered and study.dataset):
        return redirect("study-models", study.slug)
    if request.method == "POST":
        form = RunForm(request.POST, arms, offered)
    else:
        like = request.GET.get("like", "")[:15]
        earlier = Run.objects.filter(study=study, pk=like).first() if like.isdecimal() else None
        form = RunForm.like(earlier, arms, offered)
    context: dict[str, Any] = {"study": study, "form": form}
    try:
        if form.is_valid():
            if (action := request.POST.get("action")) in ("try", "start"):
                run = running.start(*form.chosen, trial=action == "try")
                return redirect("study-run", study.slug, run.pk)
            draft = running.draft_run(*form.chosen)
            context["estimate"] = estimating.estimate(draft)
            context["prompts"] = estimating.exact_prompts(draft)
    except InputError as error:  # shown on the form, which keeps the edited templates
        form.add_error(None, str(error))
    return render(request, "console/llm/new.html", context)


def may_run(request: HttpRequest) -> bool:
    """Whether to offer what spends the server's connections or processors."""
    return bool(request.__dict__["may"]["change"]) and not researcher(request).is_guest
