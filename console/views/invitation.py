"""Following an invitation's link, with an account or without."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts.browsers import remember
from accounts.forms import SignUpForm
from accounts.models import User
from accounts.views import BACKEND
from annotation import teams
from annotation.logbook import Actor, Via
from annotation.models import Invitation
from annotation.roles import MEANINGS, Right
from console.access import actor
from tabular.errors import InputError


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    """Only a POST uses it up, since mail scanners and chat previews open links."""
    if (found := teams.find_invitation(key)) is None:
        return render(request, "accounts/invitation.html", status=404)
    study, form, fault = found.study, SignUpForm(request.POST or None), ""
    try:
        if request.method == "POST" and _accept(request, found, form):
            may_enter = study.allows(request.user, Right.ENTER)
            onward = redirect("study", study.slug) if may_enter else redirect("studies")
            return remember(onward, request.user.get_username())
    except InputError as error:
        fault = str(error)
    context = {
        "invitation": found,
        "meaning": MEANINGS[found.role],
        "form": form,
        "fault": fault,
        "is_member": study.memberships.filter(user=request.user.pk or 0).exists(),
    }
    return render(request, "accounts/invitation.html", context)


def _accept(request: HttpRequest, found: Invitation, form: SignUpForm) -> bool:
    if request.user.is_authenticated:
        teams.accept(found, actor(request))
        return True
    if not form.is_valid():
        return False
    user: User = form.save(commit=False)  # hashing is slow, so it comes before the transaction
    user.is_guest = True
    try:
        with transaction.atomic():
            user.save()
            teams.accept(found, Actor(user, Via.PAGE))
    except IntegrityError as error:
        raise InputError("That name has just been taken. If it was by you, sign in.") from error
    login(request, user, BACKEND)
    return True
