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
        threading.Thread(target=self.run, args=[parent], daemon=True).start()

    def run(self, parent: Any) -> None:
        clock.sweep_until(self.stopped)

    def stop(self, parent: Any) -> None:
        self.stopped.set()


class Courier(Sweeper):
    """Where there is no broker, each worker fetches the jobs of its queues."""

    def include_if(self, parent: Any) -> bool:
        return not settings.HAS_BROKER

    def run(self, parent: Any) -> None:
        clock.send_until(self.stopped, set(parent.app.amqp.queues.consume_from))


class Pulse(bootsteps.StartStopStep):  # type: ignore[misc]
    """A step of the consumer, so it stops while the worker can't take messages."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    beat: Any = None

    def start(self, parent: Any) -> None:
        self.beat = parent.timer.call_repeatedly(clock.SECONDS, clock.pulse)

    def stop(self, parent: Any) -> None:
        if self.beat:
            self.beat.cancel()
