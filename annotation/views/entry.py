"""The study's link: content warning and consent, or the way back in."""

from django.contrib.auth.decorators import login_not_required
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from annotation import assigning, joining
from annotation.models import Participant, Study
from annotation.seats import seated
from annotation.views.pages import key_of, links_for, page, remember


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def entry(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study.objects.live(), token=token)
    if key := key_of(request):
        with seated(token, key) as participant:
            if participant:
                assigning.look_again(participant)
                return redirect(links_for(token).work)
    if study.state != Study.State.OPEN:
        return page(request, token, "not_open", study=study)
    if request.POST.get("action") == "decline":
        return page(request, token, "declined")
    # The form carries their future key, so that sending it twice admits one person.
    signer = Signer(salt=f"consent:{token}")
    try:
        key = signer.unsign(request.POST.get("pass", ""))
    except BadSignature:
        return page(request, token, "consent", study=study, pass_=signer.sign(joining.new_key()))
    joining.join(study, key)
    return remember(redirect(links_for(token).work), token, key)


@login_not_required
@never_cache
@require_safe
def resume(request: HttpRequest, token: str, key: str) -> HttpResponse:
    """A participant's own link, for going on in another browser."""
    get_object_or_404(Participant, key=key, arm__study__token=token)
    return remember(redirect(links_for(token).entry), token, key)
