"""Counting requests in this process's memory."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable

MOST_KEYS = 50_000


class Allowance:
    """A token bucket for each key, kept as the time at which it will be full again."""

    def __init__(self, at_once: float, a_minute: float) -> None:
        self._interval = 60 / a_minute
        self._depth = (at_once - 1) * self._interval
        self._full_at: OrderedDict[Hashable, float] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._full_at

    def take(self, key: Hashable) -> float:
        """0, or the seconds until there is one to take. A refusal takes nothing."""
        with self._lock:
            now = time.monotonic()
            owed = max(self._full_at.pop(key, now) - now, 0)
            wait = max(owed - self._depth, 0)
            self._full_at[key] = now + owed + (0 if wait else self._interval)
            if len(self._full_at) > MOST_KEYS:
                self._full_at.popitem(last=False)
            return wait
