"""The Celery app: `celery --app rubricate.celery worker`."""

import os

from celery import Celery

from jobs.bootsteps import Courier, Pulse, Sweeper

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rubricate.settings")

app = Celery("rubricate")
app.set_default()  # "current" is per thread, and the web server has many
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.steps["worker"].add(Sweeper)
app.steps["worker"].add(Courier)
app.steps["consumer"].add(Pulse)
