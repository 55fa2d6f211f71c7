import errno
import logging
import shutil
import sqlite3
import traceback
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from django.db import OperationalError, connection, transaction
from django.middleware.common import CommonMiddleware
from django.test import Client
from django.utils.module_loading import import_string

from annotation.views import work
from jobs import control
from jobs.models import Job
from jobs.registry import HANDLERS
from jobs.running import MAX_DEATHS, run_step

pytestmark = pytest.mark.django_db

PRIVATE = "a private text"


@pytest.fixture
def log(caplog, settings, monkeypatch):
    plain = settings.LOGGING["formatters"]["plain"]
    formatter = import_string(plain["class"])(plain["format"], style="{")
    monkeypatch.setattr(caplog.handler, "formatter", formatter)
    return caplog


def failing(error):
    def fail(*args):
        raise error

    return fail


def full_database():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError) as full:
        database.execute("CREATE TABLE more (x)")
    error = OperationalError(*full.value.args)
    error.__cause__ = full.value
    return error


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "full"), full_database()])
def test_a_job_waits_for_room_on_the_disk_however_long(monkeypatch, error):
    monkeypatch.setitem(HANDLERS, "test", failing(error))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=4096))
    job = control.start("test", "thing:1")
    for _ in range(MAX_DEATHS + 1):
        with pytest.raises(type(error)):
            run_step(job.pk)
    assert Job.objects.values_list("state", "lease", "deaths").get() == ("running", "", 0)


def test_a_job_that_fills_the_disk_itself_gives_up(monkeypatch):
    monkeypatch.setitem(HANDLERS, "test", failing(OSError(errno.ENOSPC, "full")))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2**30))
    job = control.start("test", "thing:1")
    for _ in range(MAX_DEATHS - 1):
        with pytest.raises(OSError, match="full"):
            run_step(job.pk)
    run_step(job.pk)
    job.refresh_from_db()
    assert (job.state, "needs more room" in job.message) == ("failed", True)


def test_a_query_that_the_database_refuses_fails_its_job_at_once(monkeypatch):
    def refused(job):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT nothing_of_this_name")

    monkeypatch.setitem(HANDLERS, "test", refused)
    run_step(control.start("test", "thing:1").pk)
    assert Job.objects.get().state == "failed"


@pytest.mark.parametrize(("error", "status"), [(full_database(), 503), (KeyError(PRIVATE), 500)])
def test_a_page_that_fails_gives_the_answers_back_and_the_log_has_none(
    monkeypatch, log, error, status
):
    monkeypatch.setattr(work, "seated", failing(error))
    sent = {"action": ["save"], "0-rows": ["a", "b"], "0-why": [f'"><b>{PRIVATE}']}
    response = Client(raise_request_exception=False).post("/s/secret-link/work/?x=secret", sent)

    assert response.status_code == status
    again = {}
    for field in BeautifulSoup(response.content, "html.parser").select("main form input"):
        again.setdefault(field["name"], []).append(field["value"])
    assert again == sent
    assert f"POST /s/<slug:token>/work/ answered {status}" in log.text
    assert ("SQLITE_FULL" if status == 503 else ", in fail\n") in log.text
    assert PRIVATE not in log.text
    assert "secret" not in log.text


def test_the_api_says_when_to_try_again(monkeypatch):
    monkeypatch.setattr(CommonMiddleware, "process_request", failing(full_database()))
    response = Client(raise_request_exception=False).get("/api/studies/")
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "not available" in response.json()["detail"]


def test_the_log_names_a_database_error_without_its_row(log):
    Job.objects.create(kind="test", subject=PRIVATE)
    try:
        Job.objects.create(kind="test", subject=PRIVATE)
    except Exception as error:
        logging.getLogger("jobs.running").exception("Job %s (%s) failed", 7, "test")
        context = {"name": PRIVATE, "exc": repr(error)}
        logging.getLogger("celery.app.trace").error("Task %(name)s raised %(exc)s", context)
        logging.getLogger("celery.worker").error("Lost %s after %d tries: %r", PRIVATE, 3, error)
        logging.getLogger("_granian").error(f"It raised\n{traceback.format_exc()}")
    assert "Job 7 (test) failed" in log.text
    assert "after 3 tries: 'django.db.utils.IntegrityError'" in log.text
    assert "one_active_job" in log.text or "SQLITE_CONSTRAINT_UNIQUE" in log.text
    assert PRIVATE not in log.text
