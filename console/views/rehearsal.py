"""A short way through an arm for the preview. It lives in a signed form field, not in a table."""

import random
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from django.core import signing

from annotation import schedule, submitting
from annotation.models import Arm, Assignment, Participant
from annotation.quality import check_quality
from criteria import Rubric, instructed_check

Kind = Assignment.Kind
TASKS = 3


@dataclass
class Rehearsal:
    """Its participant and assignments are never saved: they are what the real pages ask for."""

    arm: Arm
    pages: list[dict[str, Any]]  # an Assignment's kind, task and probe
    step: int = 1
    # By step, as text: a page's answers, or None if it was skipped.
    answers: dict[str, list[dict[str, Any]] | None] = field(default_factory=dict)

    @classmethod
    def resume(cls, arm: Arm, sealed: str) -> Self | None:
        """None if there is none to go on with, or if the rubric or the items have changed."""
        try:
            return cls(arm, *signing.loads(sealed, salt=_salt(arm)))
        except signing.BadSignature:
            return None

    def sealed(self) -> str:
        state = [self.pages, self.step, self.answers]
        return signing.dumps(state, salt=_salt(self.arm), compress=True)

    @property
    def participant(self) -> Participant:
        practice = sum(page["kind"] == Kind.PRACTICE for page in self.pages)
        done = [step for step, given in self.answers.items() if given and int(step) > practice]
        return Participant(
            arm=self.arm,
            step=self.step,
            practice_pages=practice,
            tasks_wanted=self.arm.study.tasks_per_participant,
            pages_wanted=len(self.pages) - practice,
            pages_done=len(done),
        )

    @property
    def assignment(self) -> Assignment | None:
        """The page at this step. None after the last."""
        if self.step > len(self.pages):
            return None
        state = Assignment.State.DONE if str(self.step) in self.answers else Assignment.State.OPEN
        return Assignment(step=self.step, state=state, **self.pages[self.step - 1])

    def fields(self, assignment: Assignment) -> list[dict[str, str]]:
        return [entry.fields for entry in submitting.entries_of(self.participant, assignment)]

    def go_on(self) -> None:
        """To the first page that is neither answered nor skipped."""
        self.step = len(self.answers) + 1


def begin(arm: Arm) -> Rehearsal:
    """All the practice, a few tasks, and one check, known answer and repeat if it has any."""
    study, rubric = arm.study, arm.rubric.parsed
    count = min(TASKS, study.tasks_per_participant or TASKS, study.n_tasks)
    pages: list[dict[str, Any]] = [{"kind": Kind.TASK, "task": task} for task in range(count)]
    if not pages:
        sample = {"index": 0, "fields": sample_fields(rubric)}
        pages.append({"kind": Kind.TASK, "probe": sample})
    if study.repeats:
        pages.append(pages[0] | {"kind": Kind.REPEAT})
    probes = {}
    if study.attention_checks and instructed_check(rubric, random.Random()):
        probes[Kind.CHECK] = partial(schedule.check_probe, rubric)
    if known := study.quality_plan.known_answers:
        check_quality(study)  # a draft's rubric may have changed under them
        probes[Kind.KNOWN] = partial(schedule.known_probe, rubric, known)
    for number, (kind, probe) in enumerate(probes.items(), 1):
        if schedule.own_page(kind, rubric):
            pages.insert(2 * number - 1, {"kind": kind, "probe": probe(0)})
        elif (task := count - number) >= 0:
            pages[task]["probe"] = probe(study.items().filter(task=task).count())
    practice = [
        {"kind": Kind.PRACTICE, "probe": schedule.practice_probe(rubric, number)}
        for number in range(min(study.practice, len(rubric.examples)))
    ]
    return Rehearsal(arm, practice + pages)


def sample_fields(rubric: Rubric) -> dict[str, str]:
    """Texts to show a form with, where there are no items."""
    if rubric.examples:
        return dict(rubric.examples[0].fields)
    return {f.name: f"Each item’s “{f.name}” will stand here." for f in rubric.fields}


def _salt(arm: Arm) -> str:
    return f"preview:{arm.pk}:{arm.rubric.saved_at.isoformat()}:{arm.study.dataset_id}"
