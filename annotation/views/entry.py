"""The study's link: content warning and consent, or the way back in."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from accounts.models import User
from annotation import assigning, joining, named
from annotation.carried import present_key
from annotation.models import Participant, Study
from annotation.roles import Role
from annotation.seats import seated
from annotation.studyfile import DEFAULT_CONSENT
from annotation.views.pages import key_of, links_for, page, remember


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def entry(request: HttpRequest, token: str) -> HttpResponse:
    return enter(request, get_object_or_404(Study.objects.live(), token=token))


def enter(request: HttpRequest, study: Study) -> HttpResponse:
    token = study.token
    user, key = _named(request, study), present_key(token, key_of(request))
    if user:
        own = named.participants_of(user).filter(arm__study=study).first()
        key = own.key if own else ""
    if key:
        with seated(token, key) as participant:
            # On a shared browser, the cookie may be that of someone who was signed in before.
            if participant and participant.rater.user_id == (user and user.pk):
                assigning.look_again(participant)
                return _seat(token, key, user)
    if study.recruitment == "team" and user is None:
        if request.user.is_authenticated:
            raise PermissionDenied("Only the annotators in this study’s team can label in it.")
        return redirect_to_login(links_for(token).entry)
    if study.state != Study.State.OPEN:
        return page(request, token, "not_open", study=study)
    if request.POST.get("action") == "decline":
        return page(request, token, "declined")
    # The form carries their future key, so that sending it twice admits one person.
    signer = Signer(salt=f"consent:{token}{f':{user.pk}' if user else ''}")
    try:
        key = signer.unsign(request.POST.get("pass", ""))
    except BadSignature:
        return page(
            request,
            token,
            "consent",
            study=study,
            pass_=signer.sign(joining.new_key()),
            account=user,
            usual_consent=study.consent == DEFAULT_CONSENT,
            has_team=study.memberships.filter(role=Role.ANNOTATOR).exists(),
        )
    return _seat(token, joining.join(study, key, user).key, user)


@login_not_required
@never_cache
@require_safe
def resume(request: HttpRequest, token: str, key: str) -> HttpResponse:
    """A participant's own link, for going on in another browser. Named annotators sign in."""
    key = present_key(token, key)
    get_object_or_404(Participant, key=key, arm__study__token=token, rater__user=None)
    return remember(redirect(links_for(token).entry), token, key)


def _named(request: HttpRequest, study: Study) -> User | None:
    user = request.user
    if isinstance(user, User) and named.places_of(user).filter(study=study).exists():
        return user
    return None


def _seat(token: str, key: str, user: User | None) -> HttpResponse:
    """A named annotator's cookie ends with the browser, since their account keeps their place."""
    response = redirect(links_for(token).work)
    return remember(response, token, key, seconds=None) if user else remember(response, token, key)
