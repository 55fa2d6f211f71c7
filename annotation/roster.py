"""How each participant is doing: their state, checks, repeats and time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NamedTuple

from django.db import transaction
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.fields.json import KT
from django.utils import timezone

from annotation import exclusion
from annotation.models import Arm, Assignment, Label, Participant, Study

Kind, State, Status = Assignment.Kind, Assignment.State, Label.Status

# On pages of several items a check rides on a task, so the kind alone does not find it.
IS_CHECK = Q(probe__purpose=Kind.CHECK)
IS_FAILED_CHECK = IS_CHECK & Q(passed=False, passed__isnull=False)  # as its index has it
FAILED_A_CHECK = Exists(Assignment.objects.filter(IS_FAILED_CHECK, participant=OuterRef("pk")))
SCREENED_OUT = [Participant.Ending.FAILED_COMPREHENSION, Participant.Ending.FAILED_ATTENTION]
STANDINGS = ("at_work", "finished", "screened_out", "dropped_out", "excluded")


class Page(NamedTuple):
    """A page that was answered or skipped."""

    step: int
    kind: str
    state: str
    seconds: float
    purpose: str | None  # of its probe
    passed: bool | None


class Repeat(NamedTuple):
    """Both looks at one item. `same` is None where neither gave the main outcome."""

    first: Label
    second: Label
    same: bool | None


@dataclass
class Record:
    participant: Participant
    pages: list[Page] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)

    @cached_property
    def skips(self) -> int:
        skipped = State.SKIPPED
        return [page.kind for page in self.pages if page.state == skipped].count(Kind.TASK)

    @cached_property
    def checks(self) -> dict[str, int]:
        return self._results(Kind.CHECK)

    @cached_property
    def known(self) -> dict[str, int]:
        return self._results(Kind.KNOWN)

    def _results(self, purpose: str) -> dict[str, int]:
        results = [page.passed for page in self.pages if page.purpose == purpose]
        names = {"passed": True, "failed": False, "skipped": None}
        return {name: results.count(result) for name, result in names.items()}

    @property
    def consistency(self) -> dict[str, int]:
        results = [repeat.same for repeat in self.repeats if repeat.same is not None]
        return {"same": sum(results), "of": len(results)}

    @property
    def median_seconds(self) -> float | None:
        """Of the pages that they answered, practice aside."""
        skipped, practice = State.SKIPPED, Kind.PRACTICE
        times = [p.seconds for p in self.pages if p.state != skipped and p.kind != practice]
        return median(times) if times else None

    @property
    def total_seconds(self) -> float | None:
        return sum(page.seconds for page in self.pages) if self.pages else None


def participants(study: Study) -> QuerySet[Participant]:
    """In the order in which they joined, each with a `standing`, one of STANDINGS."""
    standing = Case(
        When(rater__excluded=True, then=Value("excluded")),
        When(ending__in=SCREENED_OUT, then=Value("screened_out")),
        When(~Q(ending=""), then=Value("finished")),
        When(seen_at__gt=timezone.now() - study.lease, then=Value("at_work")),
        default=Value("dropped_out"),
    )
    people = Participant.objects.filter(arm__study=study).annotate(standing=standing)
    return people.select_related("rater").prefetch_related("arm__rubric").order_by("pk")


def head_count(study: Study) -> dict[str, int]:
    return participants(study).aggregate(
        joined=Count("pk"),
        failed=Count("pk", filter=Q(FAILED_A_CHECK)),
        **{name: Count("pk", filter=Q(standing=name)) for name in STANDINGS},
    )


def records_of(people: Iterable[Participant]) -> list[Record]:
    """In three queries, however many people there are."""
    records = {person.pk: Record(person) for person in people}
    pages = Assignment.objects.filter(participant__in=records, revision__gt=0)
    pages = pages.annotate(purpose=KT("probe__purpose")).order_by("participant_id", "step")
    for row in pages.values_list("participant", *Page._fields):
        records[row[0]].pages.append(Page._make(row[1:]))
    repeat = Kind.REPEAT
    steps = {page.step for each in records.values() for page in each.pages if page.kind == repeat}
    looks = _both_looks([record.participant.rater_id for record in records.values()], steps)
    for record in records.values():
        outcome = record.participant.arm.rubric.parsed.main_outcome
        for first, second in looks[record.participant.rater_id]:
            a, b = first.values.get(outcome), second.values.get(outcome)
            record.repeats.append(Repeat(first, second, None if a is b is None else a == b))
    return list(records.values())


def checks_of(participant: Participant) -> QuerySet[Assignment]:
    return participant.assignments.filter(IS_CHECK, revision__gt=0).order_by("step")


@transaction.atomic
def exclude(participant: Participant, reason: str) -> tuple[int, int]:
    """Exclude them. Returns how many of their tasks reopened, and how many others' surplus
    work filled at once."""
    arm = Arm.objects.select_for_update(no_key=True).get(pk=participant.arm_id)
    done = participant.assignments.filter(kind=Kind.TASK, state=State.DONE)
    waiting = arm.assignments.filter(state=State.SURPLUS, task__in=done.values("task"))
    released = done.filter(participant__rater__excluded=False).count()
    before = waiting.count()
    exclusion.exclude(participant, reason)
    filled = before - waiting.count()
    return released - filled, filled


def _both_looks(raters: Sequence[int], steps: set[int]) -> dict[int, list[tuple[Label, Label]]]:
    """By rater. A corrected label is superseded, so these are the latest revisions."""
    first_look = Label.objects.filter(
        rater=OuterRef("rater"), item=OuterRef("item"), status__in=[Status.COUNTED, Status.SURPLUS]
    )
    seconds = list(
        Label.objects.filter(rater__in=raters, sequence__in=steps, status=Status.REPEAT)
        .annotate(first_pk=Subquery(first_look.values("pk")[:1]))
        .order_by("sequence", "item_id")
    )
    firsts = Label.objects.in_bulk([second.first_pk for second in seconds])
    looks: dict[int, list[tuple[Label, Label]]] = defaultdict(list)
    for second in seconds:
        if first := firsts.get(second.first_pk):
            looks[second.rater_id].append((first, second))
    return looks
