"""Keeping a lane's calls in flight. Threads only talk to the server; this one does the rest.

A call's place is given to the next only once its answer is stored. So a kill repeats at most the
calls in flight, and the database sees one writer with short transactions.
"""

import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from queue import Empty, SimpleQueue

from django.utils import timezone

from jobs.models import ACTIVE, Job
from llm_autolabel.ledger import Ledger
from llm_autolabel.models import Call, Cause, Run
from llm_autolabel.replies import Reply
from llm_autolabel.server import Server
from llm_autolabel.units import Unit, unfinished

GATHER = 0.005  # seconds for which replies gather, to share a transaction
LOOK = 0.5  # between looks at the run's state and at other jobs
SHORTEST_STEP, LONGEST_STEP = 3, 120
FIRST_DELAY, LONGEST_DELAY, LONGEST_RETRY_AFTER = 0.5, 60, 120
BROKEN = 10  # items in a row that the server rejected or failed
MOST_AT_ONCE = 100  # items finished from the cache, in one transaction


@dataclass(eq=False)
class Ask:
    unit: Unit
    call: Call
    attempts: int = 0
    not_before: float = 0


def delay_after(reply: Reply, attempts: int) -> float | None:
    """Seconds until the next attempt, if there is one. Too long a wait makes the reply a pause."""
    if reply.then not in ("retry", "wait"):
        return None
    delay: float = min(FIRST_DELAY * 2 ** (attempts - 1), LONGEST_DELAY)
    delay = max(delay * random.uniform(0.75, 1), reply.retry_after or 0)
    if delay > LONGEST_RETRY_AFTER:
        reply.then = "pause"
        reply.message = f"The server asks for a wait of {delay / 60:,.0f} minutes."
        return None
    return delay if attempts < reply.attempts else None


class Pump:
    def __init__(self, ledger: Ledger, server: Server, *, yields: bool) -> None:
        self.ledger, self.server, self.yields = ledger, server, yields
        self.run, self.script = ledger.run, ledger.script
        number, lanes = ledger.job.params["lane"], len(self.run.lanes)
        concurrency = self.script.options.concurrency_on(self.run.connection)
        self.places = max(1, len(range(number, concurrency, lanes)))
        self.units = unfinished(self.script, ledger.lane["cursor"], number, lanes)
        self.upcoming = next(self.units, None)
        self.waiting: list[Ask] = []
        self.flying: set[Ask] = set()
        self.outbox: SimpleQueue[Ask | None] = SimpleQueue()
        self.replies: SimpleQueue[tuple[Ask, Reply | Exception]] = SimpleQueue()
        self.began = self.looked = time.monotonic()
        self.hold_until = 0.0
        self.broken = 0
        self.ending = False

    def step(self) -> bool:
        """Work until the lane is finished, the run stops, or other jobs need the worker.
        Returns whether the job is over."""
        for _ in range(self.places):  # not a pool, whose threads would hold up a second Ctrl-C
            threading.Thread(target=self._send, daemon=True).start()
        try:
            return self._work()
        finally:
            for _ in range(self.places):
                self.outbox.put(None)

    def _work(self) -> bool:
        arrived: list[tuple[Ask, Reply | Exception]] = []
        while True:
            self._advance([unit for ask, reply in arrived if (unit := self._settle(ask, reply))])
            due = self._due()
            if arrived or due or self.ledger.calls or not (self.flying or self.waiting):
                self._store_and_send(due)
            if not self.flying:
                if self.run.state != Run.State.RUNNING or not (self.waiting or self.upcoming):
                    return True
                # A call that is being retried stays, or its attempts would never run out.
                if self.ending and not any(ask.attempts for ask in self.waiting):
                    return False
            arrived = self._collect()
            self._look_around()

    def _settle(self, ask: Ask, reply: Reply | Exception) -> Unit | None:
        """Returns the unit, if this was its call's last attempt."""
        if isinstance(reply, Exception):
            raise reply
        self.flying.remove(ask)
        self.ledger.charge(ask.call, reply)
        ask.attempts += 1
        if (delay := delay_after(reply, ask.attempts)) is not None:
            ask.not_before = time.monotonic() + delay
            if reply.then == "wait":  # the cause is not this item, so the others wait too
                hold = time.monotonic() + (reply.retry_after or FIRST_DELAY)
                self.hold_until = max(self.hold_until, hold)
            self.waiting.append(ask)
            return None
        if reply.then in ("pause", "wait"):
            self.ledger.stop = self.ledger.stop or reply.message
            self.waiting.append(ask)
            return None
        self.ledger.record(ask.unit, ask.call, reply)
        self.broken = self.broken + 1 if reply.cause in (Cause.NO_REPLY, Cause.REJECTED) else 0
        if self.broken == BROKEN:
            self.ledger.stop = f"{BROKEN} calls in a row failed. {reply.message}"
        return ask.unit

    def _advance(self, units: list[Unit]) -> None:
        """Finish these units or queue their next calls, and fill the free places with new ones."""
        while True:
            asked = []
            for unit in units:
                if steps := unit.wanted():
                    asked.append((unit, unit.call_for(steps[0])))
                else:
                    self.ledger.finish(unit)
            while (
                (unit := self.upcoming)  # type: ignore[assignment]
                and len(asked) + len(self.waiting) + len(self.flying) < self.places
                and len(self.ledger.calls) < MOST_AT_ONCE
                and not self.ending
            ):
                asked.append((unit, unit.call_for(unit.wanted()[0])))
                self.upcoming = next(self.units, None)
            if not asked:
                return
            self.ledger.reuse(asked)
            self.waiting += [Ask(unit, call) for unit, call in asked if not call.reused]
            units = [unit for unit, call in asked if call.reused]

    def _due(self) -> list[Ask]:
        now = time.monotonic()
        if now < self.hold_until or self.run.state != Run.State.RUNNING:
            return []
        return [a for a in self.waiting if a.not_before <= now and (a.attempts or not self.ending)]

    def _store_and_send(self, due: list[Ask]) -> None:
        open_items = [ask.unit.item.pk for ask in (*self.waiting, *self.flying)]
        open_items += [self.upcoming.item.pk] if self.upcoming else []
        reserved = sum(self.script.ceiling(ask.call) for ask in self.flying)
        with self.ledger.entry():
            cursor = min(open_items, default=self.run.last_item + 1)
            self.ledger.lane.update(cursor=cursor, reserved=reserved)
            allowed = [ask for ask in due if self.ledger.reserve(ask.call)]
        for ask in due:
            if ask in allowed:
                self.waiting.remove(ask)
                self.flying.add(ask)
                self.outbox.put(ask)
            elif not self.flying:  # another lane's calls hold the rest of the budget
                ask.not_before = time.monotonic() + LOOK / 5

    def _send(self) -> None:
        while ask := self.outbox.get():
            try:
                self.replies.put((ask, self.server.ask(self.script.body(ask.call))))
            except Exception as error:
                self.replies.put((ask, error))

    def _collect(self) -> list[tuple[Ask, Reply | Exception]]:
        now, arrived = time.monotonic(), []
        times = [max(ask.not_before, self.hold_until) - now for ask in self.waiting]
        patience = min([LOOK, *(seconds for seconds in times if seconds > 0)])
        if self.upcoming and not self.ending and len(times) + len(self.flying) < self.places:
            patience = 2 * GATHER  # the cache is answering; leave other writers a gap
        with suppress(Empty):
            arrived.append(self.replies.get(timeout=patience))
            deadline = time.monotonic() + GATHER
            while len(arrived) < len(self.flying):
                arrived.append(self.replies.get(timeout=max(0, deadline - time.monotonic())))
        return arrived

    def _look_around(self) -> None:
        now = time.monotonic()
        if now - self.looked < LOOK:
            return
        self.looked = now
        self.run.refresh_from_db(fields=["state"])
        if self.yields and not self.ending and now - self.began > SHORTEST_STEP:
            idle = Job.objects.filter(state__in=ACTIVE, lease="").exclude(kind="autolabel_batch")
            kept_waiting = idle.filter(alive_at__lt=timezone.now() - timedelta(seconds=2))
            self.ending = now - self.began > LONGEST_STEP or kept_waiting.exists()
