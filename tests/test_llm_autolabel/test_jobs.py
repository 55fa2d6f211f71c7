"""Runs as workers do them: the budget, pausing, several workers, and other jobs meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation import deleting
from annotation.models import Label, LabelSet
from annotation.rubrics import is_frozen
from jobs.models import Job
from jobs.running import run_step
from llm_autolabel import pump, runs, units
from llm_autolabel.models import Call, Run
from llm_autolabel.options import Options
from tabular.errors import InputError
from tests.factories import StudyFactory, texts
from tests.openai_standin import answer_for, completion
from tests.test_llm_autolabel.helpers import CRITERIA, connect, labels, start, until, worked

pytestmark = pytest.mark.django_db
with_threads = pytest.mark.django_db(transaction=True)

DEAR = {"plain": 0.0, "output": 1000.0}  # 100 tokens cost ten cents


def in_a_worker(job):
    try:
        while run_step(job.pk):
            pass
    finally:
        connection.close()


def use_the_whole_limit(body):
    usage = {"prompt_tokens": 1, "completion_tokens": body["max_completion_tokens"]}
    return completion(answer_for(body), usage=usage)


@with_threads
def test_several_workers_share_a_run_and_its_budget(standin, monkeypatch):
    monkeypatch.setattr(runs, "LANE_WIDTH", 4)
    standin.script, standin.latency = use_the_whole_limit, 0.01
    study, lab = StudyFactory(rows=texts(40)), connect(standin, prices=DEAR, concurrency=12)
    run = start(study, lab, max_output=100, budget=0.75)
    for budget, state, calls in [(2.05, "paused", 7), (9, "paused", 20), (None, "done", 40)]:
        jobs = list(runs.jobs_of(run))
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(in_a_worker, jobs * 2))  # each message arrives twice
        run.refresh_from_db()
        assert (len(jobs), run.state, standin.count, run.reserved) == (3, state, calls, 0)
        assert run.spent == pytest.approx(calls / 10)
        assert ("budget" in run.message) == (state == "paused")
        runs.resume(run, Options(max_output=100, budget=budget))
    assert (len(labels(run)), standin.most_in_flight <= 12) == (40, True)


def test_replies_without_usage_count_at_their_worst(standin):
    standin.script = lambda body: completion(answer_for(body), usage={})
    run = worked(start(StudyFactory(), connect(standin, prices=DEAR), max_output=100, budget=0.35))
    assert (run.state, standin.count, run.unconfirmed) == ("paused", 3, pytest.approx(0.3))


def test_an_operators_limits_hold(standin):
    study, lab = StudyFactory(), connect(standin, prices=DEAR, max_budget=0.25)
    standin.script = use_the_whole_limit
    for options in ({"budget": 1}, {"concurrency": 5}, {"batch": True}):
        with pytest.raises(InputError, match=r"^lab (allows|has no)"):
            start(study, lab, **options)
    assert (worked(start(study, lab, max_output=100)).state, standin.count) == ("paused", 2)


@with_threads
@pytest.mark.parametrize(("stop", "state"), [(runs.pause, "paused"), (runs.cancel, "cancelled")])
def test_stopping_keeps_the_answers_in_flight(standin, stop, state):
    released = threading.Event()
    standin.script = lambda body: released.wait(60) and None
    run = start(StudyFactory(rows=texts(9)), connect(standin))
    with ThreadPoolExecutor() as pool:
        pool.submit(in_a_worker, runs.jobs_of(run).get())
        until(lambda: standin.in_flight == 4)
        stop(run)
        with pytest.raises(runs.Busy):
            runs.resume(run)
        released.set()
    assert (worked(run).state, len(labels(run)), standin.count) == (state, 4, 4)
    runs.resume(run)
    assert (worked(run).state, len(labels(run)), standin.count) == ("done", 9, 9)


def test_a_run_makes_way_for_waiting_jobs_and_repeats_nothing(standin, monkeypatch):
    for name in ("SHORTEST_STEP", "LOOK"):
        monkeypatch.setattr(pump, name, 0)
    monkeypatch.setattr(units, "CHUNK", 3)
    run = start(StudyFactory(rubrics=CRITERIA, rows=texts(8)), connect(standin), repeats=2)
    Job.objects.create(kind="other", subject="x", alive_at=timezone.now() - timedelta(minutes=1))
    job, steps = runs.jobs_of(run).get(), 1
    while run_step(job.pk):
        steps += 1
    run.refresh_from_db()
    assert steps >= 8
    assert (run.state, run.label_set.labels.count(), standin.count) == ("done", 16, 32)


def test_a_run_whose_job_failed_is_paused_with_the_reason(standin):
    run = start(StudyFactory(), connect(standin))
    runs.pause_orphans()
    assert Run.objects.get().state == "running"
    runs.jobs_of(run).update(state=Job.State.FAILED, message="Its worker died.")
    runs.pause_orphans()
    assert (worked(run).state, run.message) == ("paused", "Its worker died.")


def test_a_trial_leaves_no_labels_and_its_answers_are_reused(standin):
    study, lab = StudyFactory(rows=texts(8), opened=False), connect(standin)
    trial = worked(start(study, lab, trial=True, repeats=3))
    assert (trial.labelled, standin.count, Label.objects.count()) == (5, 5, 0)
    assert not is_frozen(trial.arm.rubric)
    run = worked(start(study, lab))
    assert (run.labelled, standin.count, is_frozen(run.arm.rubric)) == (8, 8, True)


def test_deleting_a_run_or_its_study_leaves_nothing(standin):
    study, lab = StudyFactory(), connect(standin)
    gone = start(study, lab)
    with pytest.raises(InputError, match="Cancel the run"):
        runs.delete(gone)
    kept = worked(start(study, lab, temperature=1))
    runs.delete(gone)
    assert study.label_sets().get(kind=LabelSet.Kind.MODEL) == kept.label_set
    assert (worked(kept), Call.objects.count(), Label.objects.count()) == (Run.objects.get(), 5, 5)
    waiting = start(study, lab, temperature=2)
    deleting.delete_study(study)
    with pytest.raises(Run.DoesNotExist):
        worked(waiting)
    assert (Call.objects.count(), Run.objects.count(), standin.count) == (0, 0, 10)
