"""The Celery app: `celery --app rubricate.celery worker`."""

import os
from typing import Any

from celery import Celery, signals

from jobs.bootsteps import Pulse, Sweeper

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rubricate.settings")

app = Celery("rubricate")
app.set_default()  # "current" is per thread, and the web server has many
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.steps["worker"].add(Sweeper)
app.steps["consumer"].add(Pulse)


@signals.worker_init.connect  # type: ignore[untyped-decorator]
def poll_the_local_broker_often(**kwargs: Any) -> None:
    """Its default of a second would pass between any two steps of a job. The usual option can't
    be used: this transport hands its options to SQLAlchemy."""
    if app.conf.broker_url.startswith("sqla+"):
        from kombu.transport.sqlalchemy import Transport

        Transport.polling_interval = 0.1
