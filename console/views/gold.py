"""Where a vote stands, sealing it, and the sealed sets."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation import tallies
from annotation.ballots import Ballot, ballots_of, find_ballots, get_ballot
from annotation.models import GoldSet, Study
from annotation.roles import Right
from annotation.verdicts import STATUSES
from console.access import needs, researcher, study_view
from console.downloads import MARKDOWN, attached
from console.views.export import CHOICES
from reports import gold as sealing
from reports.datasheet import datasheet
from tabular.errors import InputError


@require_safe
@study_view
def gold(request: HttpRequest, study: Study) -> HttpResponse:
    """With `waiting`, this is a poll, which starts no new count: an open study would never rest."""
    job = sealing.latest_sealing(study)
    if job and job.state == job.State.DONE and request.GET.get("sealing") == str(job.pk):
        address = reverse("study-gold-set", args=[study.slug, job.params["number"]])
        if request.headers.get("HX-Request"):
            return HttpResponse(headers={"HX-Redirect": address})
        return redirect(address)
    sets = study.gold_sets.defer("datasheet").reverse()
    context: dict[str, Any] = {"study": study, "sets": sets, "job": job}
    if ballots := ballots_of(study):
        context |= _vote(request, ballots)
        ballot, standing = context["ballot"], context["standing"]
        context |= {
            "counts": [(STATUSES[s], n) for s, n in standing.counts.items()] if standing else [],
            "sealed": next((each for each in sets if _is_of(each, ballot)), None),
            "simulated": study.is_demo and ballot.source.raters.filter(simulated=True).exists(),
            "failed": job
            and job.state == job.State.FAILED
            and ballot.as_params().items() <= job.params.items(),
            "max_note": sealing.MAX_NOTE,
        }
    return render(request, "console/gold/vote.html", context)


@require_safe
@study_view
@needs(Right.ADJUDICATE)
def desk(request: HttpRequest, study: Study) -> HttpResponse:
    """What an adjudicator has in place of the Gold page: how many ties wait, and no more."""
    context = _vote(request, ballots) if (ballots := ballots_of(study)) else {}
    standing = context.pop("standing", None)
    context |= {"study": study, "tied": standing and len(standing.waiting)}
    return render(request, "console/gold/desk.html", context)


@require_POST
@study_view
def seal(request: HttpRequest, study: Study, source: int, outcome: str) -> HttpResponse:
    query = {"source": source, "outcome": outcome}
    try:
        query["sealing"] = sealing.start_sealing(
            get_ballot(study, source, outcome),
            researcher(request),
            method=request.POST.get("method", GoldSet.Method.MAJORITY),
            keep_ties="keep_ties" in request.POST,
            note=request.POST.get("note", ""),
        ).pk
    except InputError as error:
        messages.error(request, str(error))
    return redirect(reverse("study-gold", args=[study.slug], query=query))


@require_safe
@study_view
def gold_set(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    gold = get_object_or_404(study.gold_sets, number=number)
    context = {"study": study, "gold": gold, "datasheet": datasheet(gold, title=False)}
    return render(request, "console/gold/set.html", context | {"formats": CHOICES})


@require_safe
@study_view
def download_datasheet(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    text = datasheet(get_object_or_404(study.gold_sets, number=number))
    return attached(HttpResponse(text, MARKDOWN), f"{study.slug}-gold-{number}-datasheet.md")


def _vote(request: HttpRequest, ballots: list[Ballot]) -> dict[str, Any]:
    ballot = _chosen(request, ballots)
    tally, counting = tallies.latest_tally(ballot, start="waiting" not in request.GET)
    return {
        "ballot": ballot,
        "sources": dict.fromkeys(each.source for each in ballots),
        "outcomes": [each.outcome for each in ballots if each.source == ballot.source],
        "counting": counting,
        "standing": tally and tallies.standing_of(ballot, tally),
    }


def _chosen(request: HttpRequest, ballots: list[Ballot]) -> Ballot:
    """What the address names, as far as it exists. By default, the first source with labels."""
    own = [each for each in ballots if str(each.source.pk) == request.GET.get("source")]
    if not own:
        source = find_ballots(ballots[0].study, None, None)[0].source
        own = [each for each in ballots if each.source == source]
    return next((each for each in own if each.outcome.name == request.GET.get("outcome")), own[0])


def _is_of(gold: GoldSet, ballot: Ballot) -> bool:
    return (gold.source_id, gold.outcome.name) == (ballot.source.pk, ballot.outcome.name)
