"""Votes and their ties. Until an item has its extra label, nothing of its votes is shown."""

from typing import Any

from pydantic import Field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from annotation import tallies, ties
from annotation.ballots import Ballot, ballots_of, count, get_ballot
from annotation.models import Item, LabelSet, Study
from annotation.roles import Right
from annotation.studyfile import Cell, Strict
from annotation.verdicts import TIED, Judge
from console.api.base import Endpoint, one, operation
from console.api.errors import Conflict
from console.api.jobs import JobSerializer, described
from console.api.paging import Page, Paging, page_of, whole_list
from console.api.rubrics import OutcomeSerializer
from console.views.ties import NOT_NEEDED
from criteria import clean_answers
from tabular.cells import cell_text
from tabular.errors import InputError

Kind = LabelSet.Kind


class ExtraLabel(Strict):
    answers: dict[str, Any] = Field(description="By question of the vote’s rubric.")


class Decision(Strict):
    value: Cell | int | float
    shown: str = Field(description="The tie’s, so that the votes are those that you saw.")


class VoteNameSerializer(serializers.Serializer[Any]):
    label_set = serializers.IntegerField(source="source.pk")
    label_set_name = serializers.CharField(source="source.name")
    outcome = OutcomeSerializer()


class VoteSerializer(serializers.Serializer[Any]):
    counts = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="Items by status. An adjudicator sees only the ties.",
    )
    job = JobSerializer(allow_null=True, help_text="It counts a large set anew.")
    guidelines = serializers.CharField()
    questions = serializers.ListField(help_text="Those that an extra label answers.")


class TieSerializer(serializers.Serializer[Any]):
    item_id = serializers.IntegerField()
    item = serializers.CharField()
    texts = serializers.DictField(help_text="The item’s fields.")
    waits_for = serializers.ChoiceField([Kind.TIE_BREAK, Kind.DECISION], allow_null=True)
    votes = serializers.DictField(allow_null=True, help_text="Only for a decision.")
    tie_break = serializers.JSONField(help_text="The extra label, likewise.")
    shown = serializers.CharField(allow_null=True, help_text="Send it with the decision.")


def _ballot(study: Study, label_set: int, outcome: str) -> Ballot:
    try:
        return get_ballot(study, label_set, outcome)
    except InputError as error:
        raise NotFound(str(error)) from error


def _tie(item: Item, case: ties.Case) -> dict[str, Any]:
    verdict = case.verdict
    seen = {
        "votes": {cell_text(value): n for value, n in verdict.votes.items()},
        "tie_break": verdict.tie_break,
        "shown": ties.fingerprint(verdict),
    }
    about = {"item_id": item.pk, "item": item.key, "texts": item.fields, "waits_for": case.step}
    return about | (seen if case.step == Kind.DECISION else dict.fromkeys(seen))


class Votes(Endpoint):
    @operation("list_votes", Right.ENTER, page_of(VoteNameSerializer))
    def get(self, study: Study) -> Response:
        """What can be voted on: each arm and uploaded set, with each of its outcomes."""
        return whole_list(VoteNameSerializer(ballots_of(study), many=True).data)


class OneVote(Endpoint):
    @operation("get_vote", Right.ENTER, {200: VoteSerializer, 202: VoteSerializer})
    def get(self, study: Study, label_set: int, outcome: str) -> Response:
        """How many items have a majority, and how many are tied.

        While a job counts a large set, the status is 202, with the earlier count if there is one.
        """
        ballot = _ballot(study, label_set, outcome)
        tally, job = tallies.latest_tally(ballot)
        standing = tally and tallies.standing_of(ballot, tally)
        counts = standing.counts | {"unlabelled": standing.n_without_votes} if standing else {}
        if counts and not study.allows(self.user, Right.READ):
            counts = {TIED: counts[TIED]}
        rubric = ballot.arm.rubric.parsed  # less its examples, which are checks' answers
        content = {"counts": counts, "job": described(self.request, study, job)}
        content |= rubric.model_dump(mode="json", include={"guidelines", "questions"})
        return Response(content, 202 if job else 200)


class Ties(Endpoint):
    @operation("list_ties", Right.ADJUDICATE, page_of(TieSerializer))
    def get(self, study: Study, label_set: int, outcome: str, query: Paging) -> Response:
        """The items that wait for an extra label or a decision."""
        ballot = _ballot(study, label_set, outcome)
        tally, _ = tallies.latest_tally(ballot)
        if tally is None:
            raise Conflict("The votes are still being counted. Ask again in a moment.")
        [after] = query.start(["pk"]) or [0]
        waiting = sorted(pk for pk in tallies.standing_of(ballot, tally).waiting if pk > after)
        page = Page(Item.objects.filter(pk__in=waiting[: query.limit + 1]), query)
        labels = ballot.labels().filter(item__in=page.rows).order_by("item_id")
        judge, given = Judge(ballot), dict(ballot.given(labels))
        cases = [ties.judged(judge, item.pk, count(given.get(item.pk, []))) for item in page.rows]
        page.rows = [_tie(i, case) for i, case in zip(page.rows, cases, strict=True) if case.step]
        return page.response(self.request, TieSerializer)


class TieEndpoint(Endpoint):
    def find(self, study: Study, label_set: int, outcome: str, item_id: int) -> tuple[Ballot, Item]:
        """Only an item that is or was tied: an adjudicator may read no others."""
        ballot = _ballot(study, label_set, outcome)
        item = one(study.items(), "item", pk=item_id)
        if ties.case_of(ballot, item.pk).verdict.status not in (TIED, *Kind.values):
            raise NotFound(f"Item {item_id} is not tied.")
        return ballot, item

    def show(self, ballot: Ballot, item: Item) -> Response:
        return Response(_tie(item, ties.case_of(ballot, item.pk)))


class OneTie(TieEndpoint):
    @operation("get_tie", Right.ADJUDICATE, {200: TieSerializer})
    def get(self, **place: Any) -> Response:
        """One tie. It waits for nothing once it is settled."""
        return self.show(*self.find(**place))


class BreakTie(TieEndpoint):
    @operation("break_tie", Right.ADJUDICATE, {200: TieSerializer})
    def post(self, body: ExtraLabel, **place: Any) -> Response:
        """Give a tied item its extra label.

        If someone else was quicker, yours is kept as surplus, and the status is 409.
        """
        ballot, item = self.find(**place)
        answers = clean_answers(ballot.arm.rubric.parsed, body.answers, item.fields)
        if not ties.break_tie(ballot, item.pk, self.user, answers):
            raise Conflict(NOT_NEEDED)
        return self.show(ballot, item)


class DecideTie(TieEndpoint):
    @operation("decide_tie", Right.ADJUDICATE, {200: TieSerializer})
    def post(self, body: Decision, **place: Any) -> Response:
        """Decide an item that its extra label left tied."""
        ballot, item = self.find(**place)
        if ties.case_of(ballot, item.pk).step == Kind.TIE_BREAK:
            raise InputError("A tie gets its blind extra label before it can be decided.")
        value = ballot.outcome.parse(cell_text(body.value))
        ties.decide_tie(ballot, item.pk, self.user, value, body.shown)
        return self.show(ballot, item)


class Withdraw(TieEndpoint):
    @operation("withdraw_tie_label", Right.ADJUDICATE, {200: TieSerializer})
    def post(self, **place: Any) -> Response:
        """Take back your label or decision that settled a tie."""
        ballot, item = self.find(**place)
        ties.withdraw(ballot, item.pk, self.user)
        return self.show(ballot, item)
