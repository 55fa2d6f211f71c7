from typing import Any

from django import template

from annotation.views.pages import participant_of
from recruitment.codes import COMPLETION_URL, KINDS, kind_for
from recruitment.models import Listing, Submission
from recruitment.money import money

register = template.Library()
register.filter(money)


@register.inclusion_tag("recruitment/code.html", takes_context=True)
def completion_code(context: template.RequestContext, kind: str | None = None) -> dict[str, Any]:
    """That kind's code or, by default, the one that this participant has earned."""
    study, worked = context.get("study"), False
    if study is None or study.recruitment != "prolific":
        return {}
    if context.get("preview"):
        return {"preview": True}
    if kind is None and (person := participant_of(context["request"], study.token)):
        refuted = Submission.objects.filter(participant=person, proof=Submission.Proof.REFUTED)
        kind, worked = "no_place" if refuted.exists() else kind_for(person), person.pages_done > 0
    if kind is None:
        return {}
    code = Listing.of(study).codes[kind]
    url = "" if study.is_demo else COMPLETION_URL + code
    return {"code": code, "url": url, "pays": KINDS[kind].pays, "worked": worked}
