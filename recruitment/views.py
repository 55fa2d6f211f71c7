"""The study's link for people from Prolific, and the address of Prolific's webhook."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from annotation import leaving
from annotation.models import Participant, Study
from annotation.seats import seated
from annotation.views import entry as by_link
from annotation.views.pages import COOKIE, key_of, links_for, page, participant_of, remember
from recruitment import arriving, webhooks
from recruitment.links import PARAMETERS, Arrival, TurnedAway, arrival_in
from recruitment.models import Listing, Submission

PASS_LASTS = timedelta(hours=12)


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def entry(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study.objects.live(), token=token)
    if study.recruitment != "prolific":
        return by_link.enter(request, study)
    try:
        response = _enter(request, Listing.of(study))
    except TurnedAway as refusal:
        context = {"study": study, "reason": refusal.reason}
        response = render(request, "recruitment/turned_away.html", context)
    # The address holds their ids. With no-referrer, browsers would send no Origin for the form.
    response["Referrer-Policy"] = "strict-origin"
    return response


@login_not_required
@require_POST
def stop(request: HttpRequest, token: str) -> HttpResponse:
    """Prolific's clock runs on during a pause, so they may take their code instead of waiting."""
    with seated(token, key_of(request)) as participant:
        paused = participant and participant.arm.study.state == Study.State.PAUSED
        if participant and paused and not participant.ending:
            leaving.end(participant, Participant.Ending.STUDY_CLOSED)
    return redirect(links_for(token).work)


@login_not_required
@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    timestamp = request.headers.get("X-Prolific-Request-Timestamp", "")
    signature = request.headers.get("X-Prolific-Request-Signature", "")
    if not webhooks.is_signed(timestamp, request.body, signature):
        return HttpResponse(status=403)
    webhooks.receive(request.body)
    return HttpResponse()


def _enter(request: HttpRequest, listing: Listing) -> HttpResponse:
    """Until they consent, what is known of them travels in a signed pass, and nothing is stored."""
    study, links = listing.study, links_for(listing.study.token)
    salt, pass_ = f"prolific:{study.token}", request.POST.get("pass") or request.GET.get("pass")
    if pass_:
        try:
            *ids, proof = signing.loads(pass_, salt=salt, max_age=PASS_LASTS)
        except signing.BadSignature:
            raise TurnedAway("expired") from None
        arrival = Arrival(*ids)
    elif request.GET.keys().isdisjoint(PARAMETERS) and participant_of(request, study.token):
        return redirect(links.work)
    else:
        arrival, proof = arrival_in(request.GET), ""
    if participant := arriving.returning(listing, arrival):
        return _seat(request, study, participant)
    proof = proof or arriving.vet(listing, arrival, request.GET.get("prolific_token", ""))
    action = request.POST.get("action")
    if study.state == Study.State.OPEN and pass_ and action == "agree":
        return _seat(request, study, arriving.admit(listing, arrival, proof))

    pass_ = pass_ or signing.dumps([*arrival, proof], salt=salt)
    again = links._replace(entry=f"{links.entry}?{urlencode({'pass': pass_})}")
    _change_hands(request, "")
    if study.state != Study.State.OPEN:
        response = page(request, study.token, "not_open", study=study, links=again, newcomer=True)
    elif action == "decline":
        response = page(request, study.token, "declined", study=study, links=again)
    else:
        trial = arrival.looks_like_a_trial and proof != Submission.Proof.VERIFIED
        response = page(request, study.token, "consent", study=study, pass_=pass_, trial=trial)
    response.delete_cookie(COOKIE, links.entry)
    return response


def _seat(request: HttpRequest, study: Study, participant: Participant) -> HttpResponse:
    _change_hands(request, participant.key)
    return remember(redirect(links_for(study.token).work), study.token, participant.key)


def _change_hands(request: HttpRequest, key: str) -> None:
    """On a shared browser, a tab that the last person left open must not answer for the next."""
    if key_of(request) not in ("", key):
        rotate_token(request)
