"""Storing answers, labels and spend together, in one short transaction at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Q

from annotation.models import Label, Rater
from criteria import clean_answers
from jobs.models import Job
from llm_autolabel.models import Call, Cause, Run
from llm_autolabel.money import dollars
from llm_autolabel.replies import Reply
from llm_autolabel.units import Script, Unit

# Where the server gave no answer there is no label of any kind: the item is still missing.
STATUS: dict[str, str] = {
    Cause.REFUSED: Label.Status.REFUSED,
    Cause.FILTERED: Label.Status.REFUSED,
    Cause.CUT_OFF: Label.Status.UNREADABLE,
    Cause.INVALID: Label.Status.UNREADABLE,
}
COUNTS = ("state", "message", "lanes", "labelled", "failed", "tally", "spent", "unconfirmed")
HOPELESS = 50  # failures, without one label


class Ledger:
    def __init__(self, job: Job, script: Script) -> None:
        self.job, self.script, self.run = job, script, script.run
        self.budget = script.options.budget_on(self.run.connection)
        raters = Rater.objects.filter(label_set=self.run.label_set_id or 0).order_by("pk")
        self.raters = list(raters.values_list("pk", flat=True))
        self.rubric_id = self.run.arm.rubric_id
        self._reset()

    def _reset(self) -> None:
        self.calls: list[Call] = []
        self.labels: list[Label] = []
        self.tally: Counter[str] = Counter()
        self.labelled = self.failed = 0
        self.spent = self.unconfirmed = 0.0
        self.last_failure = self.stop = ""

    @property
    def lane(self) -> dict[str, Any]:
        lane: dict[str, Any] = self.run.lanes[self.job.params["lane"]]
        return lane

    def charge(self, call: Call, reply: Reply) -> None:
        """Count one attempt. If the server does not say what it used, assume the worst."""
        self.tally["calls"] += 1
        if reply.usage:
            cost = self.script.prices.cost(reply.usage)
            self.tally.update(reply.usage._asdict())
            self.spent += cost
            call.cost += cost
        elif reply.billed:
            self.unconfirmed += self.script.ceiling(call)

    def record(self, unit: Unit, call: Call, reply: Reply) -> None:
        call.reply, call.cause, call.message = reply.text, reply.cause, reply.message
        call.answered_by, call.seconds = reply.model, reply.seconds
        unit.take(call)
        if call.cause or call.reused:  # the cache holds each good answer once
            call.key = ""
        self.calls.append(call)

    def reuse(self, asked: Sequence[tuple[Unit, Call]]) -> None:
        """Answer from the cache where it can, and mark those calls as reused."""
        # Anyone can write answers into an archive, so those serve no other study.
        trusted = Q(run__imported=False) | Q(run__study=self.run.study_id)
        rows = Call.objects.filter(trusted, key__in=[call.key for _, call in asked])
        known = {
            key: Reply(text, model=model)
            for key, text, model in rows.values_list("key", "reply", "answered_by")
            if text  # it is empty while a batch has the call
        }
        known |= {c.key: Reply(c.reply, model=c.answered_by) for c in self.calls if c.key}
        for unit, call in asked:
            if reply := known.get(call.key):
                call.reused = True
                self.tally["reused"] += 1
                self.record(unit, call, reply)

    def finish(self, unit: Unit) -> None:
        """Call it before its last call is stored, so that both are in one transaction."""
        last = unit.failure or unit.calls[-1]
        last.final = True
        if unit.failure:
            self.failed += 1
            self.last_failure = f"{last.get_cause_display()}. {last.message}"
            self._label(unit, STATUS.get(last.cause), detail={"cause": str(last.cause)})
            return
        self.labelled += 1
        differences = unit.differences
        last.misquoted, last.differs = bool(unit.read.misquotes), bool(differences)
        self.tally.update(misquoted=last.misquoted, differs=last.differs)
        self.tally.update(f"differs:{name}" for name in differences)
        if unit.own_score:
            self.tally.update(["scored", *(f"scored:{name}" for name in unit.own_score)])
        read = unit.read
        detail = {"evidence": read.evidence, "misquotes": read.misquotes, "own": unit.own_score}
        self._label(
            unit,
            Label.Status.COUNTED,
            answers=clean_answers(self.script.rubric, unit.answers, unit.item.fields),
            values=unit.values,
            detail={name: value for name, value in detail.items() if value} or None,
        )

    def _label(self, unit: Unit, status: str | None, **values: Any) -> None:
        if status and self.raters:
            seconds = round(sum(call.seconds for call in unit.calls), 3) or None
            place = {"rater_id": self.raters[unit.repeat], "item_id": unit.item.pk}
            origin = {"label_set_id": self.run.label_set_id, "rubric_id": self.rubric_id}
            self.labels.append(Label(status=status, seconds=seconds, **place, **origin, **values))

    @contextmanager
    def entry(self) -> Iterator[None]:
        """Store what has gathered. The body sees fresh counts, and may change the lane."""
        run = self.run
        with transaction.atomic():
            if self.labels or self.failed:
                run.study.touch()  # first, as everyone locks the study before a run or a job
            run.lock(*COUNTS)
            if (
                not run.labelled + self.labelled
                and run.failed < HOPELESS <= run.failed + self.failed
            ):
                self.stop = (
                    self.stop or f"The first {HOPELESS} items all failed. {self.last_failure}"
                )
            run.labelled += self.labelled
            run.failed += self.failed
            run.spent += self.spent
            run.unconfirmed += self.unconfirmed
            run.tally = dict(Counter(run.tally) + self.tally)
            self.job.progress(run.done, run.total)
            Call.objects.bulk_create(self.calls)
            Label.objects.bulk_create(self.labels)
            if self.stop:
                self.pause(self.stop)
            yield
            if run.done >= run.total:
                run.state, run.message = Run.State.DONE, ""
            run.save(update_fields=COUNTS)
        self._reset()

    def reserve(self, call: Call) -> bool:
        """Inside an entry: set aside the most that a call can cost, if the budget allows."""
        run, ceiling = self.run, self.script.ceiling(call)
        if run.state != Run.State.RUNNING:
            return False
        used = run.spent + run.unconfirmed
        if self.budget is None or used + run.reserved + ceiling <= self.budget:
            self.lane["reserved"] += ceiling
            return True
        if not run.reserved:  # otherwise, the calls in flight may yet leave enough
            self.pause(
                f"The budget of {dollars(self.budget)} is reached: {dollars(used)} is used, and "
                f"the next call could cost {dollars(ceiling)}. Raise the budget to go on."
            )
        return False

    def pause(self, message: str) -> None:
        """Inside an entry."""
        if self.run.state == Run.State.RUNNING:
            self.run.state, self.run.message = Run.State.PAUSED, message
