"""One item in one repeat, on its way through the steps. Its stored calls are all of its state."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.db.models import F

from annotation.models import Item
from criteria import Value, draft, score
from llm_autolabel import prompts
from llm_autolabel.models import Call, Cause, Run
from llm_autolabel.money import Prices
from llm_autolabel.options import Options
from llm_autolabel.reading import Reading, read_scoring, read_step, storable
from llm_autolabel.requests import Body, digest, max_output, with_item
from llm_autolabel.steps import SCORING, Step, steps_of
from tabular.errors import InputError

CHUNK = 200
MAX_SIBLINGS = 20


class Script:
    """What a run asks, worked out once."""

    def __init__(self, run: Run) -> None:
        self.run, self.rubric, self.options = run, run.rubric, Options(**run.options)
        self.steps = {s.name: s for s in steps_of(self.rubric, self.options.own_scoring)}
        self.bodies: dict[str, Body] = json.loads(run.requests)
        self.prices = Prices.of(run.connection.prices, self.options.batch)
        self.digests = {n: digest(run.connection.base_url, b) for n, b in self.bodies.items()}
        self.sizes = {
            name: len(json.dumps(body, ensure_ascii=False).encode())
            for name, body in self.bodies.items()
        }

    def body(self, call: Call) -> Body:
        return with_item(self.bodies[call.step], call.prompt)

    def ceiling(self, call: Call) -> float:
        size = self.sizes[call.step] + len(call.prompt.encode())
        return self.prices.ceiling(size, max_output(self.bodies[call.step]))


@dataclass(eq=False)
class Unit:
    script: Script
    item: Item
    repeat: int
    siblings: list[dict[str, str]]
    read: Reading = field(default_factory=Reading)
    calls: list[Call] = field(default_factory=list)
    failure: Call | None = None
    own_score: dict[str, Value] | None = None

    @property
    def answers(self) -> dict[str, Any]:
        given = self.read.answers
        return {name: given[name] for name in self.script.rubric.plan if name in given}

    @property
    def values(self) -> dict[str, Value]:
        return score(self.script.rubric, self.read.answers)

    @property
    def differences(self) -> list[str]:
        """The derived values on which the model's own scoring is not the rubric's."""
        values = self.values if self.own_score else {}
        return [name for name, own in (self.own_score or {}).items() if own != values[name]]

    def wanted(self) -> list[Step]:
        """The steps that can be asked now. None are left when the unit is finished."""
        taken = {call.step for call in self.calls}
        ready: list[Step] = []
        for step in () if self.failure else self.script.steps.values():
            if step.name in taken:
                continue
            if step.dependent and ready:
                break
            if not step.dependent or step.name == SCORING or self._asks_any_of(step):
                ready.append(step)
        return ready

    def call_for(self, step: Step) -> Call:
        script = self.script
        if step.name == SCORING:
            prompt = prompts.answers_message(self.answers)
        else:
            earlier = self._answers_before(step) if step.dependent else {}
            prompt = prompts.item_message(
                script.rubric, script.options, self.item.fields, self.siblings, earlier
            )
        # A scoring prompt is the same for many items, yet each is to be a judgement of its own.
        about = [self.item.fields.get(f.name) for f in script.rubric.fields]
        key = digest(script.digests[step.name], prompt, about, self.repeat)
        place = {"run_id": script.run.pk, "item_id": self.item.pk, "repeat": self.repeat}
        return Call(**place, step=step.name, prompt=prompt, key=key)

    def take(self, call: Call) -> None:
        """Read a call's answer, and mark the call as invalid if that is what it is."""
        rubric, step = self.script.rubric, self.script.steps[call.step]
        try:
            if call.cause:
                pass
            elif step.name == SCORING:
                self.own_score = read_scoring(rubric, call.reply, self.values)
            else:
                new = read_step(rubric, step, call.reply, self.item.fields, self.read.answers)
                self.read.answers |= new.answers
                self.read.evidence += new.evidence
                self.read.misquotes += new.misquotes
        except InputError as error:
            call.cause, call.message = Cause.INVALID, storable(str(error), 1000)
        self.calls.append(call)
        if call.cause and step.name != SCORING:  # a label stands without the model's own score
            self.failure = self.failure or call

    def _asks_any_of(self, step: Step) -> bool:
        asked = draft(self.script.rubric, self.read.answers).asked
        return any(question.name in asked for question in step.questions)

    def _answers_before(self, step: Step) -> dict[str, Any]:
        steps = list(self.script.steps.values())
        names = {q.name for earlier in steps[: steps.index(step)] for q in earlier.questions}
        return {name: answer for name, answer in self.answers.items() if name in names}


def unfinished(script: Script, start: int = 0, lane: int = 0, lanes: int = 1) -> Iterator[Unit]:
    """A lane's units from the item `start` on, in the study's shuffled order. Those that wait
    for a batch are left out."""
    run = script.run
    # By key alone, so that no database sorts the whole dataset for each chunk.
    items = Item.objects.filter(pk__lte=run.last_item).alias(lane=F("task") % lanes)
    items = items.alias(set=F("dataset") + 0).filter(set=run.dataset_id, lane=lane)
    first = run.dataset.items.order_by("task", "pk").values_list("pk", flat=True).first()
    start = max(start, first or 0)
    while ids := list(
        items.filter(pk__gte=start).order_by("pk").values_list("pk", flat=True)[:CHUNK]
    ):
        calls = run.calls.filter(item__in=ids).values_list("item", "repeat", "final", "batch")
        busy = {(item, repeat) for item, repeat, final, batch in calls if final or batch}
        places = [(pk, repeat) for pk in ids for repeat in range(script.options.repeats)]
        for unit in units_at(script, [place for place in places if place not in busy]):
            # After an upgrade, a stored answer may no longer pass. Then the unit begins again.
            yield unit if unit.wanted() else Unit(script, unit.item, unit.repeat, unit.siblings)
        start = ids[-1] + 1


def units_at(script: Script, places: Collection[tuple[int, int]]) -> list[Unit]:
    """The units at these (item, repeat) places, brought up to date from their good calls."""
    items = Item.objects.defer("hidden").in_bulk({item for item, _ in places})
    siblings = (
        siblings_of(script.run.dataset_id, items.values()) if script.rubric.shared_fields else {}
    )
    units = {
        (item, repeat): Unit(script, items[item], repeat, siblings.get(item, []))
        for item, repeat in places
    }
    order = list(script.steps)
    good = script.run.calls.filter(item__in=items).defer("prompt")
    for call in sorted(good, key=lambda call: order.index(call.step)):
        if not (call.cause or call.batch_id) and (unit := units.get((call.item_id, call.repeat))):
            unit.take(call)
    return list(units.values())


def siblings_of(dataset_id: int, items: Collection[Item]) -> dict[int, list[dict[str, str]]]:
    """For each item, the fields of the others on its page."""
    on_pages = Item.objects.filter(dataset=dataset_id, task__in={item.task for item in items})
    rows = on_pages.order_by("task", "pk").values_list("task", "pk", "fields")
    pages = {task: list(page)[: MAX_SIBLINGS + 1] for task, page in groupby(rows, lambda r: r[0])}
    return {
        item.pk: [fields for _, pk, fields in pages[item.task] if pk != item.pk][:MAX_SIBLINGS]
        for item in items
    }
