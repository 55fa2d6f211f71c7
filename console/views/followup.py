"""From the items that models dispute to a study for people."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.guests import check_not_guest
from annotation.models import Study
from console.access import researcher, study_view


@require_POST
@study_view
def follow_up(request: HttpRequest, study: Study) -> HttpResponse:
    from llm_autolabel.verdicts.followup import make_follow_up

    check_not_guest(researcher(request), "make studies")
    query = {
        name: [value.replace("\0", "") for value in request.GET.getlist(name)]
        for name in ("outcome", "sets", "why", "page")
        if name in request.GET
    }
    made = make_follow_up(study, researcher(request), query)
    messages.success(request, f"This draft has the arms and settings of “{study}”, and no labels.")
    return redirect("study", made.slug)
