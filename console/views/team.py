"""A study's members and invitations, and the log."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import logbook, studies, teams
from annotation.models import LogEntry, Participant, Study
from annotation.roles import MEANINGS, Right, Role
from annotation.views.pages import absolute
from console.access import actor, needs, researcher, study_view
from console.forms.team import InviteForm, RoleForm
from tabular.errors import InputError

PAGE_SIZE = 50


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@study_view
@needs(Right.READ, post=Right.OWN)
def team(request: HttpRequest, study: Study) -> HttpResponse:
    form = InviteForm(request.POST or None, initial={"role": Role.RESEARCHER}, label_suffix="")
    paths = teams.invite(study, by=actor(request), **form.cleaned_data) if form.is_valid() else []
    people = Participant.objects.filter(arm__study=study, rater__user__isnull=False)
    work = {person.rater.user_id: person for person in people.select_related("rater")}
    members = study.memberships.select_related("user").order_by("user__username")
    members_by_role = sorted(members, key=lambda member: Role.values.index(member.role))
    roles = [role for role in Role if role != Role.ANNOTATOR or study.recruitment != "prolific"]
    context = {
        "study": study,
        "form": form,
        "links": [absolute(request, path) for path in paths],
        "members": [(member, work.get(member.user_id)) for member in members_by_role],
        "has_annotators": any(member.role == Role.ANNOTATOR for member in members),
        "has_guests": any(member.user.is_guest for member in members),
        "sole_owner": sum(m.role == Role.OWNER and m.user.is_active for m in members) == 1,
        "invitations": teams.open_invitations().filter(study=study).select_related("invited_by"),
        "roles": [(role, MEANINGS[role]) for role in roles],
        "days": teams.INVITATION_LASTS.days,
    }
    return render(request, "console/team/team.html", context)


@require_POST
@study_view
@needs(Right.OWN)
def member(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    user, form = get_object_or_404(study.memberships, pk=pk).user, RoleForm(request.POST)
    if request.POST.get("action") == "remove":
        teams.remove(study, user, actor(request))
        messages.success(request, f"{user} is no longer in the team. Any labels of theirs stay.")
    elif form.is_valid():
        role = Role(form.cleaned_data["role"])
        teams.set_role(study, user, role, actor(request))
        messages.success(request, f"{user} now has the role “{role.label}”.")
    else:
        raise InputError("Choose a role.")
    if study.allows(request.user, Right.READ):
        return redirect("study-team", study.slug)
    return redirect("studies")


@require_POST
@study_view
@needs(Right.ENTER)
def leave(request: HttpRequest, study: Study) -> HttpResponse:
    teams.remove(study, researcher(request), actor(request))
    messages.success(request, f"You have left “{study}”.")
    return redirect("studies")


@require_POST
@study_view
@needs(Right.OWN)
def cancel(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    get_object_or_404(study.invitations, pk=pk).delete()
    messages.success(request, "The invitation is cancelled.")
    return redirect("study-team", study.slug)


@require_POST
@study_view
def close_link(request: HttpRequest, study: Study) -> HttpResponse:
    settings = studies.settings_of(study).model_copy(update={"recruitment": "team"})
    studies.change_settings(study, settings)
    messages.success(request, "From now on, only people in the team can join.")
    return redirect("study-team", study.slug)


@require_safe
@study_view
@needs(Right.OWN)
def study_log(request: HttpRequest, study: Study) -> HttpResponse:
    context = _entries(request, LogEntry.objects.filter(logbook__study=study))
    return render(request, "console/team/study_log.html", context | {"study": study})


@require_safe
def log(request: HttpRequest) -> HttpResponse:
    context = _entries(request, logbook.visible_to(researcher(request)))
    return render(request, "console/team/log.html", context)


def _entries(request: HttpRequest, entries: QuerySet[LogEntry]) -> dict[str, Any]:
    if (action := request.GET.get("action")) in LogEntry.Action.values:
        entries = entries.filter(action=action)
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    return {"page": page, "actions": LogEntry.Action.choices, "action": action}
