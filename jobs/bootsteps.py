"""The sweep's clock. It runs in each worker, so it needs no scheduler and no broker message."""

import logging
import threading
from typing import Any

from celery import bootsteps

logger = logging.getLogger(__name__)

SECONDS = 2


class Sweeper(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.components:Pool",)  # a prefork pool forks before the thread starts

    def start(self, parent: Any) -> None:
        self.stopped = threading.Event()
        threading.Thread(target=self.run, daemon=True).start()

    def stop(self, parent: Any) -> None:
        self.stopped.set()

    def run(self) -> None:
        from django.db import close_old_connections

        from jobs.sweep import sweep

        while not self.stopped.wait(SECONDS):
            try:
                close_old_connections()
                sweep()
            except Exception:
                logger.exception("The sweep failed, and will run again")
