"""What a participant can do at any time, also after the end: write to us, and withdraw."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from annotation import leaving
from annotation.models import Participant
from annotation.views.pages import links_for, page, participant_of


class FeedbackForm(forms.Form):
    feedback = forms.CharField(
        label="Was anything unclear, broken or upsetting?",
        help_text="The researchers read this beside your pseudonym.",
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 6}),
    )


@login_not_required
@never_cache
def feedback(request: HttpRequest, token: str) -> HttpResponse:
    if (participant := participant_of(request, token)) is None:
        return redirect(links_for(token).entry)
    if not participant.arm.study.care_plan.feedback:
        raise Http404
    form = FeedbackForm(request.POST or None, initial={"feedback": participant.feedback})
    if sent := form.is_valid():
        Participant.objects.filter(pk=participant.pk).update(**form.cleaned_data)
    return page(request, token, "write", form=form, sent=sent)


@login_not_required
@never_cache
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    if (participant := participant_of(request, token)) is None:
        return redirect(links_for(token).entry)
    if request.method != "POST":
        return page(request, token, "withdraw")
    leaving.withdraw(participant)
    return redirect(links_for(token).work)
