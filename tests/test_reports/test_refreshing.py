import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from annotation.deleting import delete_study
from annotation.models import Study
from jobs.models import Job
from jobs.queues import DEFAULT_QUEUE
from jobs.sweep import send_due, sweep
from reports import refreshing
from reports.models import Report
from reports.tasks import refresh_stale_reports
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_reports.helpers import Reader, give
from tests.workers import run_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("large")]

JOBS = Job.objects.filter(kind=refreshing.KIND)


def sweep_and_work():
    """Returns how many reports were started."""
    sweep()
    started = JOBS.filter(state="queued").count()
    run_jobs()
    return started


def while_computing(monkeypatch, event):
    compute = refreshing.build

    def interrupted(ask):
        result = compute(ask)
        monkeypatch.setattr(refreshing, "build", compute)
        event()
        return result

    monkeypatch.setattr(refreshing, "build", interrupted)


def test_the_sweep_follows_the_labels_and_keeps_one_job(no_rest):
    study = StudyFactory(rubrics={"a": "toxicity-plain", "b": "toxicity-plain"})
    StudyFactory()
    assert [sweep_and_work(), sweep_and_work()] == [2, 0]
    for n in (1, 2, 3):
        Person(study).start().answer(toxic="yes")
        assert not JOBS.filter(state="queued")
        assert [sweep_and_work(), sweep_and_work()] == [1, 0]
        assert sum(arm["n_labels"] for arm in Reader(study).download()["sets"]) == n
    assert JOBS.count() == 2


def test_an_idle_sweep_is_one_query(no_rest, django_assert_num_queries):
    StudyFactory.create_batch(3)
    sweep()
    with django_assert_num_queries(1):  # their jobs are waiting
        refresh_stale_reports()
    run_jobs()
    with django_assert_num_queries(1):
        refresh_stale_reports()


def test_a_slow_report_rests_until_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(refreshing, "REST_FACTOR", 10**7)
    study = StudyFactory()
    sweep_and_work()
    give(study, "A", [1])
    assert sweep_and_work() == 0
    reader = Reader(study).look()
    assert "Labels have changed since. Next update:" in reader.text("#freshness")
    assert reader.download()["stale"] is True
    assert "Up to date" in reader.recompute().text("#freshness")

    give(study, "B", [1])
    Report.objects.update(rest_until=timezone.now())
    assert sweep_and_work() == 1


def test_a_label_that_arrives_meanwhile_is_not_missed(no_rest, monkeypatch):
    study = StudyFactory()
    while_computing(monkeypatch, lambda: give(study, "A", [1]))
    assert [sweep_and_work() for _ in range(3)] == [1, 1, 0]
    assert Reader(study).download()["sets"][0]["n_labels"] == 1


def test_a_failure_is_shown_keeps_the_figures_and_does_not_loop(no_rest, monkeypatch):
    study = StudyFactory()
    give(study, "A", [1, 0])
    sweep_and_work()
    give(study, "B", [1])
    working = refreshing.build
    monkeypatch.setattr(refreshing, "build", Mock(side_effect=ZeroDivisionError))
    assert [sweep_and_work(), sweep_and_work()] == [1, 0]
    reader = Reader(study).look()
    assert "failed. An unexpected error" in reader.text("#freshness")
    assert reader.table()["Labels"] == ["2"]

    give(study, "C", [1])
    assert sweep_and_work() == 0  # new labels wait out the rest
    Report.objects.update(rest_until=timezone.now())
    assert sweep_and_work() == 1
    Report.objects.update(rest_until=timezone.now())
    assert sweep_and_work() == 0  # and the same labels are never tried twice

    monkeypatch.setattr(refreshing, "build", working)
    assert "failed" not in reader.recompute().text("#freshness")
    assert JOBS.count() == 1


def test_a_large_study_is_never_computed_in_a_request(no_rest, monkeypatch):
    monkeypatch.setattr("reports.reading.CHUNK", 2)
    study = StudyFactory()
    give(study, "A", [1, 0, 1, 1])
    reader, seen = Reader(study, "raters").look(), []
    assert "This report is on its way" in reader.text(".empty")
    assert reader.page.select("#freshness progress")
    assert reader.client.get(reader.path + "figures.json").status_code == 302

    monkeypatch.setattr(Job, "progress", lambda job, *counts: seen.append(counts))
    run_jobs()
    assert [counts for counts in seen if any(counts)] == [(2, 4), (4, 4)]
    [name] = (each["id"] for each in reader.look().page.select(".exhibit"))
    give(study, "B", [1])
    assert "Out of date" in reader.look().text("#freshness")
    assert b"Out of date" in reader.file(f"{name}.csv")
    run_jobs()
    assert b"Out of date" not in reader.file(f"{name}.csv")


@pytest.mark.django_db(transaction=True)
def test_a_job_reads_on_while_others_write(monkeypatch):
    monkeypatch.setattr("reports.reading.CHUNK", 2)
    study, record = StudyFactory(rows=texts(20)), Job.progress
    for name in "ABC":
        give(study, name, [1, 0] * 10)

    def elsewhere():
        Study.objects.update(closing=str(uuid4()))
        connection.close()

    def progress(job, done, total):
        if total:
            with ThreadPoolExecutor() as pool:
                pool.submit(elsewhere).result()
        record(job, done, total)

    monkeypatch.setattr(Job, "progress", progress)
    assert Reader(study).recompute().table()["Labels"] == ["60"]


def test_a_label_outside_the_rubric_is_named():
    study = StudyFactory()
    give(study, "A", [7])
    assert "The label 7 is not one of the categories" in Reader(study).recompute().text(".bad")


def test_only_the_latest_reports_are_kept(monkeypatch):
    monkeypatch.setattr(refreshing, "KEPT_FOR_A_STUDY", 2)
    reader = Reader(StudyFactory()).recompute()
    for n in range(6):
        reader.recompute(sets=n)
    assert Report.objects.count() == 4
    assert JOBS.count() <= 4
    assert "Up to date" in reader.look().text("#freshness")


def test_a_plan_that_no_worker_takes_says_what_to_do():
    study = StudyFactory()
    reader = Reader(study, "power").look()
    assert "Waiting for a worker" in reader.text("#freshness")
    JOBS.update(alive_at=timezone.now() - timedelta(minutes=1))
    notice = reader.look().text("#freshness .notice")
    assert "can't be computed yet" in notice
    assert f"rubricate report {study.slug} --page power" in notice


def test_the_page_notices_that_no_worker_runs():
    reader = Reader(StudyFactory()).look()
    assert "No worker" not in reader.text("#freshness")
    JOBS.update(alive_at=timezone.now() - timedelta(minutes=1))
    assert "No worker seems to be running" in reader.look().text("#freshness")
    send_due([DEFAULT_QUEUE])  # a worker is alive, though busy
    assert "No worker" not in reader.look().text("#freshness")


@pytest.mark.parametrize("midway", [False, True])
def test_deleting_a_study_takes_its_report(no_rest, monkeypatch, midway):
    study = StudyFactory()
    give(study, "A", [1])
    sweep_and_work()
    give(study, "B", [1])
    if midway:
        while_computing(monkeypatch, lambda: delete_study(study))
    else:
        delete_study(study)
    assert sweep_and_work() == midway
    assert (Study.objects.count(), Report.objects.count()) == (0, 0)
    assert not JOBS.filter(state="failed")


def test_the_web_process_needs_no_numpy():
    script = (
        "import sys, django; django.setup(); import console.views.reports, reports.tasks;"
        "print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
