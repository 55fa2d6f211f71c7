from typing import Literal

from django.http import HttpResponse
from pydantic import Field
from rest_framework import serializers
from rest_framework.response import Response

from annotation import tallies
from annotation.ballots import Ballot, find_ballots
from annotation.models import GoldSet, Study
from annotation.roles import Right
from annotation.studyfile import Strict
from console.api.base import FILE, Endpoint, one, operation
from console.api.errors import FieldError
from console.api.jobs import JobSerializer, accepted
from console.api.paging import Page, Paging, page_of
from console.api.rubrics import OutcomeSerializer
from console.downloads import MARKDOWN
from reports.datasheet import datasheet
from reports.gold import MAX_NOTE, start_sealing
from tabular.errors import InputError


class Sealing(Strict):
    source: str | None = Field(
        default=None, description="The name of an arm or uploaded set, if several have labels."
    )
    outcome: str | None = Field(default=None, description="Default: the main one.")
    method: Literal["majority", "dawid-skene"] = "majority"
    keep_ties: bool = Field(default=False, description="Without it, an open tie stops the sealing.")
    note: str = Field(default="", max_length=MAX_NOTE, description="How raters were screened.")


class GoldSetSerializer(serializers.ModelSerializer[GoldSet]):
    source = serializers.CharField(source="source_name")  # type: ignore[assignment]
    outcome = OutcomeSerializer()
    sealed_by = serializers.CharField(allow_null=True)

    class Meta:
        model = GoldSet
        fields = ["number", "label_set", "source", "outcome", "method", "counts", "simulated"]
        fields += ["checksum", "sealed_by", "sealed_at"]
        extra_kwargs = {"checksum": {"help_text": "SHA-256 of its labels and votes."}}


class GoldSets(Endpoint):
    @operation("list_gold_sets", Right.READ, page_of(GoldSetSerializer))
    def get(self, study: Study, query: Paging) -> Response:
        """The sealed sets. Their labels are in the export `gold`."""
        sets = study.gold_sets.select_related("sealed_by").defer("datasheet")
        return Page(sets, query, ("number",)).response(self.request, GoldSetSerializer)

    @operation("seal_gold_set", Right.CHANGE, {202: JobSerializer})
    def post(self, study: Study, body: Sealing) -> Response:
        """Seal a vote.

        The finished job has the set’s number. With nothing changed, it is the same set again.
        """
        ballot, *others = find_ballots(study, body.source, body.outcome)
        if others:
            names = ", ".join(each.source.name for each in (ballot, *others))
            raise FieldError({"source": f"Name one of: {names}."})
        if not ballot.labels().exists():
            raise InputError(f"“{ballot.source}” has no labels that count.")
        if body.method == "majority" and not body.keep_ties:
            _check_no_ties(ballot)
        choices = body.model_dump(include={"method", "keep_ties", "note"})
        job = start_sealing(ballot, self.user, via=self.actor.via, **choices)
        return accepted(self.request, study, job)


class OneGoldSet(Endpoint):
    @operation("get_gold_set", Right.READ, {200: GoldSetSerializer})
    def get(self, study: Study, number: int) -> Response:
        """One sealed set."""
        gold = one(study.gold_sets.all(), "gold set", number=number)
        return Response(GoldSetSerializer(gold).data)


class Datasheet(Endpoint):
    @operation("get_datasheet", Right.READ, FILE)
    def get(self, study: Study, number: int) -> HttpResponse:
        """A sealed set’s datasheet, in Markdown."""
        gold = one(study.gold_sets.all(), "gold set", number=number)
        return HttpResponse(datasheet(gold), MARKDOWN)


def _check_no_ties(ballot: Ballot) -> None:
    """The job checks too. This tells the caller at once, where a current count is at hand."""
    tally, _ = tallies.latest_tally(ballot, start=False)
    if not tally or tally.stamp != ballot.study.stamp():
        return
    if tied := len(tallies.standing_of(ballot, tally).waiting):
        raise InputError(f"Items still tied: {tied:,}. Break the ties, or send “keep_ties”: true.")
