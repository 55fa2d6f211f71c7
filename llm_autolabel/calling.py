"""Calls that belong to no run, with a run's care: retries, a budget, and the key's rules."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Protocol

from llm_autolabel.connections import key_for
from llm_autolabel.models import Cause, Connection
from llm_autolabel.money import Prices, dollars
from llm_autolabel.options import Options
from llm_autolabel.pump import BROKEN, LOOK, delay_after
from llm_autolabel.replies import Reply
from llm_autolabel.requests import Body, max_output
from llm_autolabel.server import Server
from tabular.errors import InputError


class Purse(Protocol):
    budget: float | None

    def add(self, amount: float) -> float:
        """Record dollars for good, or give some back. Returns the total."""


def ask_all(
    connection: Connection, bodies: Sequence[Body], purse: Purse, tick: Callable[[], None]
) -> Iterator[dict[int, Reply]]:
    """Final replies by index, a wave at a time. What would pause a run raises InputError, once
    the wave's other replies have been given. `tick` may raise, to stop it between calls."""
    options = Options(budget=purse.budget)
    if (budget := options.budget_on(connection)) is not None and connection.prices is None:
        raise InputError(f"A budget needs prices, and the connection “{connection.name}” has none.")
    prices, server = Prices.of(connection.prices, False), Server(connection, key_for(connection))
    ceilings = [
        prices.ceiling(len(json.dumps(body, ensure_ascii=False).encode()), max_output(body))
        for body in bodies
    ]
    waiting, attempts, broken = list(range(len(bodies))), [0] * len(bodies), 0
    with server.client, ThreadPoolExecutor(connection.concurrency) as pool:
        while waiting:
            tick()
            wave = waiting[: connection.concurrency]
            wave = wave[: _reserve(purse, budget, [ceilings[at] for at in wave])]
            replies = dict(
                zip(wave, pool.map(server.ask, (bodies[at] for at in wave)), strict=True)
            )
            final, stop, delay, unused = {}, "", 0.0, 0.0
            for at, reply in replies.items():
                if reply.usage or not reply.billed:  # otherwise, assume the worst
                    unused += ceilings[at] - (prices.cost(reply.usage) if reply.usage else 0)
                attempts[at] += 1
                if (seconds := delay_after(reply, attempts[at])) is not None:
                    delay = max(delay, seconds)
                elif reply.then in ("pause", "wait"):
                    stop = reply.message
                else:
                    final[at] = reply
                    broken = broken + 1 if reply.cause in (Cause.NO_REPLY, Cause.REJECTED) else 0
                    if broken == BROKEN:
                        stop = f"{BROKEN} calls in a row failed. {reply.message}"
            purse.add(-unused)
            yield final
            if stop:
                raise InputError(stop)
            waiting = [at for at in waiting if at not in final]
            until = time.monotonic() + delay
            while (left := until - time.monotonic()) > 0:
                time.sleep(min(left, LOOK))
                tick()


def _reserve(purse: Purse, budget: float | None, ceilings: list[float]) -> int:
    """Set aside the most that the first calls can cost, and return how many the budget allows."""
    used = purse.add(sum(ceilings)) - sum(ceilings)
    allowed = sum(budget is None or used + cost <= budget for cost in accumulate(ceilings))
    purse.add(-sum(ceilings[allowed:]))
    if budget is not None and not allowed:
        raise InputError(
            f"The budget of {dollars(budget)} is reached: {dollars(round(used, 9))} is used, and "
            f"the next call could cost {dollars(ceilings[0])}. Raise the budget to go on."
        )
    return allowed
