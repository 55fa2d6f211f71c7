"""Filling an arm with simulated participants, as rows like those that their pages would leave."""

import json
import random
from collections.abc import Sequence
from datetime import timedelta
from operator import itemgetter
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from annotation import joining, schedule, sql
from annotation.models import Arm, Assignment, Label, Participant, Quota, Rater
from annotation.simulation.answers import at_random
from criteria import Rubric, Spans, clean_answers, score
from recruitment.models import Listing, Submission

AT_WORK_TOGETHER = 48
PATTERNS = 1000
CAREFUL = 0.8  # the share of labels that give their item's own pattern
CHECKS = REPEATS = 2

LABEL = ["rater_id", "item_id", "status", "answers", "values", "seconds", "sequence"]
PAGE = ["participant_id", "step", "kind", "task", "probe", "passed", "seconds"]

Row = tuple[Any, ...]


def fill(arm: Arm, n_tasks: int, n_people: int) -> None:
    """Give the arm's first tasks all of their labels. The answers have no bearing on the texts."""
    crowd, target = Crowd(arm), arm.study.labels_per_item
    n_cohorts = max(1, n_people // AT_WORK_TOGETHER)
    for people, tasks in zip(_parts(n_people, n_cohorts), _parts(n_tasks, n_cohorts), strict=True):
        with transaction.atomic():
            crowd.work(len(people), tasks)
            quotas = ((arm.pk, task, target, target) for task in tasks)
            sql.insert_many(Quota, ["arm_id", "task", "target", "taken"], quotas)
    Arm.objects.filter(pk=arm.pk).update(next_task=n_tasks, next_ticket=n_tasks, changes=n_tasks)
    sql.note_growth(n_tasks, Label, Assignment, Quota, Participant, Rater, Submission)


class Crowd:
    def __init__(self, arm: Arm) -> None:
        self.arm, self.rubric, self.rng = arm, arm.rubric.parsed, random.Random(arm.name)
        self.patterns = [_pattern(self.rubric, self.rng) for _ in range(PATTERNS)]
        self.spans = next((q for q in self.rubric.questions if isinstance(q, Spans)), None)
        self.listing = Listing.of(arm.study)

    def work(self, n_people: int, tasks: range) -> None:
        """The people form a team for each place on a task, and each team shares out the tasks."""
        found = self.arm.study.items().filter(task__range=(tasks[0], tasks[-1]))
        items = list(found.values_list("task", "pk", "fields"))
        shares = []
        for team in _parts(n_people, self.arm.study.labels_per_item):
            self.rng.shuffle(items)
            shares += [sorted(items[n :: len(team)]) for n in range(len(team))]
        labels: list[Row] = []
        pages: list[Row] = []
        for person, share in zip(self._join([len(share) for share in shares]), shares, strict=True):
            for step, (task, item, fields) in enumerate([*share, *share[:REPEATS]], 1):
                status, kind = ("counted", "task") if step <= len(share) else ("repeat", "repeat")
                seconds = round(self.rng.lognormvariate(2.5, 0.5), 3)
                answers, values = self._answer(task, fields)
                labels.append((person.rater_id, item, status, answers, values, seconds, step))
                pages.append((person.pk, step, kind, task, None, None, seconds))
            pages += [self._check(person, person.step - n) for n in range(CHECKS)]
        labels.sort(key=itemgetter(1))  # everyone moves along the line of tasks together
        now, arm = connection.ops.adapt_datetimefield_value(timezone.now()), self.arm
        same = {"label_set_id": arm.label_set_id, "rubric_id": arm.rubric_id, "created_at": now}
        _insert(Label, LABEL, labels, **same, revision=1)
        _insert(Assignment, PAGE, pages, arm_id=arm.pk, state="done", shown_at=now, revision=1)

    def _join(self, shares: Sequence[int]) -> list[Participant]:
        arm, now = self.arm, timezone.now()
        before = Participant.objects.filter(arm__study=arm.study).count()
        raters = Rater.objects.bulk_create(
            Rater(label_set_id=arm.label_set_id, name=f"P{before + n + 1:03}", simulated=True)
            for n in range(len(shares))
        )
        people = Participant.objects.bulk_create(
            Participant(
                arm=arm,
                rater=rater,
                key=joining.new_key(),
                briefed=True,
                ending=Participant.Ending.COMPLETED,
                plan=[],
                practice_pages=0,
                tasks_wanted=n,
                tasks_done=n,
                **dict.fromkeys(["pages_wanted", "pages_done", "step"], n + REPEATS + CHECKS),
                joined_at=now - timedelta(seconds=n * self.rng.uniform(12, 16)),
                pace=self.rng.uniform(11, 13),
            )
            for rater, n in zip(raters, shares, strict=True)
        )
        Submission.objects.bulk_create(
            Submission(
                listing=self.listing,
                participant=person,
                **dict.fromkeys(["person_id", "remote_id"], f"{person.pk:024x}"),
                proof=Submission.Proof.NONE,
            )
            for person in people
        )
        return people

    def _answer(self, task: int, fields: dict[str, str]) -> tuple[str, str]:
        """Half of the labels mark the text's first word, so that few answers are alike."""
        careful = self.rng.random() < CAREFUL
        answers, values = self.patterns[
            task % PATTERNS if careful else self.rng.randrange(PATTERNS)
        ]
        if self.spans and self.rng.random() < 0.5:
            word = fields[self.spans.field].partition(" ")[0]
            answers = answers | {self.spans.name: [{"start": 0, "end": len(word), "text": word}]}
        return json.dumps(answers), values

    def _check(self, person: Participant, step: int) -> Row:
        probe, passed = schedule.check_probe(self.rubric, 0), self.rng.random() < 0.95
        probe["given"] = probe["expected"] if passed else {}
        return person.pk, step, "check", None, json.dumps(probe), passed, 10.0


def _pattern(rubric: Rubric, rng: random.Random) -> tuple[dict[str, Any], str]:
    answers = clean_answers(rubric, at_random(rubric, {}, rng), {"text": ""})
    return answers, json.dumps(score(rubric, answers))


def _parts(total: int, count: int) -> list[range]:
    return [range(total * n // count, total * (n + 1) // count) for n in range(count)]


def _insert(model: Any, names: list[str], rows: list[Row], **same: object) -> None:
    sql.insert_many(model, [*names, *same], ((*row, *same.values()) for row in rows))
