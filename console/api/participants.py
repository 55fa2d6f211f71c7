from typing import Any, Literal

from pydantic import Field
from rest_framework import serializers
from rest_framework.response import Response

from annotation import roster
from annotation.models import Participant, Study
from annotation.roles import Right
from annotation.studies import find_arm
from annotation.studyfile import Strict
from console import deeds
from console.api.base import NOTHING, Endpoint, one, operation
from console.api.paging import Page, Paging, page_of
from console.api.studies import Waiver
from console.views.participants import MAX_REASON


class ParticipantQuery(Paging):
    arm: str | None = Field(default=None, description="Its name.")
    name: str | None = None
    standing: Literal[roster.STANDINGS] | None = None  # type: ignore[valid-type]
    failed_a_check: bool | None = None


class Exclusion(Strict):
    reason: str = Field(default="", max_length=MAX_REASON, description="Datasheets quote it.")


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class ParticipantSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="participant.pk")
    name = serializers.CharField(source="participant.rater.name", help_text="Their pseudonym.")
    arm = serializers.CharField(source="participant.arm.name")
    standing = serializers.ChoiceField(roster.STANDINGS, source="participant.standing")
    ending = serializers.CharField(source="participant.ending")
    exclusion_reason = serializers.CharField(source="participant.rater.exclusion_reason")
    simulated = serializers.BooleanField(source="participant.rater.simulated")
    tasks_done = serializers.IntegerField(source="participant.tasks_done")
    skips = serializers.IntegerField()
    checks = _counts("Attention checks: passed, failed and skipped.")
    known = _counts("Known answers: passed, failed and skipped.")
    consistency = _counts("Repeats with the `same` main outcome, `of` all.")
    median_seconds = serializers.FloatField(allow_null=True)
    total_seconds = serializers.FloatField(allow_null=True)
    feedback = serializers.CharField(source="participant.feedback")
    joined_at = serializers.DateTimeField(source="participant.joined_at")


def _find(study: Study, id: int) -> Participant:
    return one(roster.participants(study), "participant", pk=id)


def _show(study: Study, id: int) -> Response:
    [record] = roster.records_of([_find(study, id)])
    return Response(ParticipantSerializer(record).data)


class Participants(Endpoint):
    @operation("list_participants", Right.READ, page_of(ParticipantSerializer))
    def get(self, study: Study, query: ParticipantQuery) -> Response:
        """Who has joined, and how they did."""
        lookups = query.filters(name="rater__name", standing="standing", failed_a_check="failed")
        people = roster.participants(study).alias(failed=roster.FAILED_A_CHECK).filter(**lookups)
        if query.arm is not None:
            people = people.filter(arm=find_arm(study, query.arm))
        page = Page(people, query)
        page.rows = roster.records_of(page.rows)
        self.log_reading(study, "participants")
        return page.response(self.request, ParticipantSerializer)


class OneParticipant(Endpoint):
    @operation("get_participant", Right.READ, {200: ParticipantSerializer})
    def get(self, study: Study, id: int) -> Response:
        """One participant."""
        return _show(study, id)

    @operation("erase_participant", Right.OWN, NOTHING)
    def delete(self, study: Study, id: int, query: Waiver) -> Response:
        """Erase a participant and their answers, for good."""
        deeds.erase(_find(study, id), self.actor, waived=query.waived)
        return Response(status=204)


class Exclude(Endpoint):
    @operation("exclude_participant", Right.CHANGE, {200: ParticipantSerializer})
    def post(self, study: Study, id: int, body: Exclusion) -> Response:
        """Leave a participant’s labels out, and reopen their tasks."""
        if not (person := _find(study, id)).rater.excluded:
            deeds.exclude(person, body.reason.strip(), self.actor)
        return _show(study, id)


class Restore(Endpoint):
    @operation("restore_participant", Right.CHANGE, {200: ParticipantSerializer})
    def post(self, study: Study, id: int) -> Response:
        """Count an excluded participant’s labels again.

        Where others have taken their place meanwhile, their work is surplus.
        """
        if (person := _find(study, id)).rater.excluded:
            deeds.restore(person, self.actor)
        return _show(study, id)
