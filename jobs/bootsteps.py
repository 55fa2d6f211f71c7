"""What a worker does beside its jobs."""

import threading
from typing import Any

from celery import bootsteps
from django.conf import settings

from jobs import clock


class Sweeper(bootsteps.StartStopStep):  # type: ignore[misc]
    """Where no scheduler runs, each worker sweeps."""

    requires = ("celery.worker.components:Pool",)  # a prefork pool forks before the thread starts

    def include_if(self, parent: Any) -> bool:
        return bool(settings.WORKERS_SWEEP)

    def start(self, parent: Any) -> None:
        self.stopped = threading.Event()
        threading.Thread(target=clock.sweep_until, args=[self.stopped], daemon=True).start()

    def stop(self, parent: Any) -> None:
        self.stopped.set()


class Pulse(bootsteps.StartStopStep):  # type: ignore[misc]
    """A step of the consumer, so it stops while the worker can't take messages."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    beat: Any = None

    def start(self, parent: Any) -> None:
        self.beat = parent.timer.call_repeatedly(clock.SECONDS, clock.pulse)

    def stop(self, parent: Any) -> None:
        if self.beat:
            self.beat.cancel()
