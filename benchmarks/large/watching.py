"""What long work does to an annotator who labels another study of the same server."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from django.db import connection

from benchmarks.installation import Annotator
from benchmarks.large.measuring import Cost

THINKING = 0.1
PROBING = 0.002


@contextmanager
def watched(annotator: Annotator) -> Iterator[Cost]:
    cost, stop = Cost(), threading.Event()

    def label() -> None:
        while not stop.wait(THINKING):
            waited = annotator.press("save", {"0-direction": "internal"}) / 1000
            cost.wait_seconds = max(waited, cost.wait_seconds or 0)

    def probe(path: str = str(connection.settings_dict["NAME"])) -> None:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            free_at = time.perf_counter()
            while not stop.wait(PROBING):
                try:
                    database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                    free_at = time.perf_counter()
                except sqlite3.OperationalError:
                    cost.lock_seconds = max(time.perf_counter() - free_at, cost.lock_seconds or 0)

    watchers: list[Callable[[], None]] = (
        [label, probe] if connection.vendor == "sqlite" else [label]
    )
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(watcher) for watcher in watchers]
        began = time.perf_counter()
        try:
            yield cost
        finally:
            cost.seconds = time.perf_counter() - began
            stop.set()
        for each in running:
            each.result()
