"""The time, queries and memory of a piece of work. Memory is read from Linux's /proc."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import connection


@dataclass
class Cost:
    """`megabytes` is a command's peak, or by how much a page or a job raised this process's."""

    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float | None = None
    queries: int | None = None
    # While it ran: an annotator's slowest page, and the longest that SQLite's write lock was held.
    wait_seconds: float | None = None
    lock_seconds: float | None = None


@contextmanager
def measured() -> Iterator[Cost]:
    cost = Cost(queries=0)

    def count(execute: Callable[..., Any], *query: Any) -> Any:
        cost.queries = (cost.queries or 0) + 1
        return execute(*query)

    Path("/proc/self/clear_refs").write_text("5")  # the peak starts afresh
    before, began, cpu = megabytes("self"), time.perf_counter(), time.process_time()
    with connection.execute_wrapper(count):
        yield cost
    cost.seconds, cost.cpu_seconds = time.perf_counter() - began, time.process_time() - cpu
    cost.megabytes = megabytes("self", "VmHWM") - before


def megabytes(process: int | str, field: str = "VmRSS") -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return sum(map(int, re.findall(rf"{field}:\s*(\d+)", status))) / 1024  # none, once it has ended
