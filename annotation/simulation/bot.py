"""A bot that goes through the annotator's real pages, in this process.

It reads from the database only what a person would understand from the page, and it moves its
own clock, so that a quarter of an hour's work takes a moment.
"""

import random
from collections.abc import Callable
from datetime import timedelta
from typing import Any, Literal

from bs4 import BeautifulSoup
from django.db import transaction
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotation import comprehension, leaving, schedule, submitting
from annotation.models import Item, Participant, Rater, Study
from annotation.seats import assignment_at
from annotation.simulation import answers
from annotation.views.pages import COOKIE
from criteria import Checklist, Rubric
from tabular.errors import InputError

Manner = Literal["careful", "careless", "vanishing"]
Truth = Callable[[Rubric, Item], answers.Raw]

SLIP = 0.15  # the chance that a careful bot answers a question at random
SECONDS_AN_ITEM, SECONDS_A_QUESTION, SECONDS_A_ROW, SECONDS_TO_READ = 4, 2, 0.5, 90
HASTE = 0.1  # a careless bot's share of those times


class Browser(Client):
    def request(self, **request: Any) -> Any:
        """Over HTTPS, or a deployed server would answer each form with a redirect."""
        site = {"HTTP_HOST": "localhost", "HTTP_ORIGIN": "https://localhost"}
        return super().request(**request | site | {"wsgi.url_scheme": "https"})


class Bot:
    def __init__(
        self, study: Study, manner: Manner, rng: random.Random, truth: Truth = answers.made_up
    ) -> None:
        self.study, self.manner, self.rng, self.truth = study, manner, rng, truth
        self.client = Browser(enforce_csrf_checks=True)

    def take_part(self) -> Participant:
        study = self.study
        self.join()
        tasks = min(study.tasks_per_participant or schedule.HORIZON, study.n_tasks)
        leaves_after = self.rng.randrange(tasks) if self.manner == "vanishing" else None
        while self.main.form:
            participant = self.participant()
            if not self.main.select("[data-entry]"):
                self.read(participant)
            elif participant.tasks_done == leaves_after:
                self.vanish(participant)
                break
            elif participant.tasks_wanted is None and participant.tasks_done >= schedule.HORIZON:
                self.press("stop")
                self.press("finish")
            else:
                self.answer(participant)
        return self.participant()

    def join(self) -> None:
        names = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
        ids = {name: self.rng.randbytes(12).hex() for name in names}
        query = ids if self.study.recruitment == "prolific" else {}
        self.show(self.client.get(self.study.entry_path, query, follow=True))
        with transaction.atomic():  # nobody sees the rater before it is marked
            self.press()
            rater = self.participant().rater
            Rater.objects.filter(pk=rater.pk).update(simulated=True, name=f"simulated-{rater.name}")

    def read(self, participant: Participant) -> None:
        """Get past guidelines, feedback on practice, or a break."""
        inputs = {}
        if participant.rest_until and (rest := participant.rest_until - timezone.now()).days >= 0:
            self.wait(participant, rest)
        elif not participant.briefed:
            self.wait(participant, self.time_for(SECONDS_TO_READ))
            for number, question in enumerate(comprehension.questions_for(participant.arm)):
                guess = self.rng.choice([question.right, *question.wrong])
                inputs[f"quiz-{number}"] = guess if self.manner == "careless" else question.right
        self.press(inputs=inputs)

    def answer(self, participant: Participant) -> None:
        rubric = participant.arm.rubric.parsed
        inputs: dict[str, Any] = {}
        assignment = assignment_at(participant, participant.step)
        assert assignment is not None
        entries = submitting.entries_of(participant, assignment)
        for index, entry in enumerate(entries):
            raw = answers.at_random(rubric, entry.fields, self.rng)
            if self.manner != "careless" and entry.item_id is not None:
                meant = self.truth(rubric, Item.objects.get(pk=entry.item_id))
                raw |= {name: meant.get(name) for name in raw if self.rng.random() >= SLIP}
            elif self.manner != "careless" and assignment.probe:
                raw = answers.for_probe(rubric, assignment.probe, entry.fields, self.rng)
            inputs |= answers.as_inputs(rubric, index, raw)
        self.wait(participant, self.time_for(len(entries) * _seconds_an_item(rubric)))
        self.press(inputs=inputs)
        if error := self.main.select_one(".error"):
            raise InputError(f"A bot could not fill in the form of {participant.arm}: {error.text}")

    def vanish(self, participant: Participant) -> None:
        """Close the tab with a task in hand, and let its lease run out."""
        self.wait(participant, self.study.lease)
        Participant.objects.filter(pk=participant.pk).update(
            seen_at=F("seen_at") - self.study.lease
        )
        participant.assignments.exclude(expires_at=None).update(expires_at=timezone.now())
        if self.study.recruitment == "prolific":
            leaving.mark_as_left(participant, "Timed out")

    def time_for(self, seconds: float) -> timedelta:
        haste = HASTE if self.manner == "careless" else 1
        return timedelta(seconds=seconds * haste * self.rng.lognormvariate(0, 0.4))

    def wait(self, participant: Participant, time: timedelta) -> None:
        Participant.objects.filter(pk=participant.pk).update(
            joined_at=F("joined_at") - time, rest_until=F("rest_until") - time
        )
        participant.assignments.filter(step=participant.step).update(shown_at=F("shown_at") - time)

    def participant(self) -> Participant:
        people = Participant.objects.select_related("rater", "arm__study", "arm__rubric")
        return people.get(key=self.client.cookies[COOKIE].value)

    def press(self, action: str | None = None, inputs: dict[str, Any] | None = None) -> None:
        """Send the page's form: by its first button, unless another is named."""
        form = self.main.form
        if form is None:
            raise InputError(f"A bot was stopped by this page: {self.main.get_text(' ', True)}")
        data = {str(tag["name"]): tag.get("value", "") for tag in form.select("input[type=hidden]")}
        data["action"] = action or form.select("button[type=submit]")[0]["value"]
        self.show(self.client.post(str(form["action"]), data | (inputs or {}), follow=True))

    def show(self, response: Any) -> None:
        [self.main] = BeautifulSoup(response.content, "html.parser").select("main")


def _seconds_an_item(rubric: Rubric) -> float:
    rows = sum(len(q.rows) for q in rubric.questions if isinstance(q, Checklist))
    return SECONDS_AN_ITEM + SECONDS_A_QUESTION * len(rubric.questions) + SECONDS_A_ROW * rows
