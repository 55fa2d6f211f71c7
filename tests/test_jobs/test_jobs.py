from datetime import timedelta

import pytest
from django.db import OperationalError
from django.db.models import F

from jobs import control, sweep, tasks
from jobs.models import Job
from jobs.registry import HANDLERS
from jobs.running import run_step
from tabular.errors import InputError

pytestmark = pytest.mark.django_db


@pytest.fixture
def messages(monkeypatch, settings):
    settings.HAS_BROKER = True
    sent = []
    monkeypatch.setattr(tasks.step, "apply_async", lambda args, queue: sent.extend(args))
    return sent


@pytest.fixture
def kind(monkeypatch):
    def register(function):
        monkeypatch.setitem(HANDLERS, "test", function)
        return "test"

    return register


def count_to_three(job):
    job.progress(job.done + 1, 3)
    return job.done == 3


def a_minute_passes():
    Job.objects.update(alive_at=F("alive_at") - timedelta(minutes=1))


def test_a_job_goes_step_by_step_and_a_second_message_is_harmless(
    kind, messages, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        job = control.start(kind(count_to_three), "thing:1")
        assert control.start("test", "thing:1") == job
    while messages:
        tasks.step(messages.pop())
    job.refresh_from_db()
    assert (job.state, job.done) == ("done", 3)


def test_one_worker_holds_a_job_at_a_time(kind):
    inner = []
    job = control.run_here(kind(lambda job: inner.append(run_step(job.pk)) or True), "thing:1")
    assert (inner, job.state) == ([False], "done")


def test_the_sweep_sends_a_lost_message_again_once(kind, messages):
    job = control.start(kind(count_to_three), "thing:1")
    sweep.sweep()
    assert messages == []
    a_minute_passes()
    sweep.sweep()
    sweep.sweep()
    assert messages == [job.pk]


def test_with_no_broker_only_the_worker_of_its_queue_fetches_a_job(
    kind, messages, settings, django_capture_on_commit_callbacks
):
    settings.HAS_BROKER = False
    with django_capture_on_commit_callbacks(execute=True):
        job = control.start(kind(count_to_three), "thing:1")
    sweep.sweep()
    sweep.send_due(["models"])
    assert messages == []
    sweep.send_due(["celery"])
    sweep.send_due(["celery"])
    assert messages == [job.pk]


def test_a_broker_that_is_down_loses_no_job(
    kind, monkeypatch, settings, django_capture_on_commit_callbacks
):
    settings.HAS_BROKER = True

    def refuse(args, queue):
        raise ConnectionRefusedError

    monkeypatch.setattr(tasks.step, "apply_async", refuse)
    with django_capture_on_commit_callbacks(execute=True):
        control.start(kind(count_to_three), "thing:1")
    assert Job.objects.get().state == "queued"


def test_a_dead_worker_s_job_resumes_where_it_stopped(kind, messages):
    job = Job.objects.create(kind=kind(count_to_three), state="running", lease="dead", done=2)
    a_minute_passes()
    sweep.sweep()
    tasks.step(messages.pop())
    job.refresh_from_db()
    assert (job.state, job.done) == ("done", 3)


def test_a_job_that_keeps_killing_its_worker_fails(kind, messages):
    job = Job.objects.create(kind=kind(count_to_three), state="running")
    for _ in range(sweep.MAX_DEATHS):
        assert Job.objects.filter(state="running").update(lease="dead")
        a_minute_passes()
        sweep.sweep()
    job.refresh_from_db()
    assert (job.state, "out of memory" in job.message) == ("failed", True)


def test_a_worker_that_was_taken_for_dead_stores_nothing(kind):
    def overtaken(job):
        Job.objects.update(lease="another worker")
        return count_to_three(job)

    assert run_step(control.start(kind(overtaken), "thing:1").pk) is False
    assert Job.objects.values_list("state", "done").get() == ("running", 0)


def test_cancelling_stops_a_running_job(kind):
    def cancelled_meanwhile(job):
        control.cancel(job)
        return count_to_three(job)

    with pytest.raises(InputError, match="cancelled"):
        control.run_here(kind(cancelled_meanwhile), "thing:1")
    assert Job.objects.values_list("state", "done").get() == ("cancelled", 0)


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("Row 3 is broken."), "Row 3 is broken."), (KeyError("private"), "An unexpected")],
)
def test_a_failure_has_a_message_fit_to_show(kind, error, message):
    def fail(job):
        raise error

    with pytest.raises(InputError, match=message):
        control.run_here(kind(fail), "thing:1")
    assert "private" not in Job.objects.get(state="failed").message


def test_a_database_outage_does_not_fail_a_job(kind):
    def fail(job):
        raise OperationalError

    with pytest.raises(OperationalError):
        run_step(control.start(kind(fail), "thing:1").pk)
    assert Job.objects.get().active
