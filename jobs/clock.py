"""The sweep's clock. It needs no broker message, so it goes on while the broker is down."""

import logging
import threading
from collections.abc import Container
from pathlib import Path

from django.conf import settings
from django.db import Error, close_old_connections, connection

logger = logging.getLogger(__name__)

SECONDS = 2
LOOK_SECONDS = 0.1


def sweep_until(stopped: threading.Event) -> None:
    from jobs.sweep import sweep  # Celery imports this module before Django has its models

    while not stopped.wait(SECONDS):
        try:
            close_old_connections()
            sweep()
            pulse()
        except Exception:
            logger.exception("The sweep failed, and will run again")


def send_until(stopped: threading.Event, queues: Container[str]) -> None:
    from jobs.sweep import send_due

    while not stopped.wait(LOOK_SECONDS):
        try:
            send_due(queues)
        except Error:  # the database is away or full, which the sweep reports
            connection.close()


def pulse() -> None:
    """For a health check, which looks at the file's age."""
    if settings.PULSE_FILE:
        Path(settings.PULSE_FILE).touch()
