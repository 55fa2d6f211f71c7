import pytest
from django.urls import reverse

from jobs.running import run_step
from llm_autolabel import batches, runs
from llm_autolabel.models import Call, Connection
from llm_autolabel.options import Options
from tests.factories import StudyFactory, texts
from tests.openai_standin import HANG_UP, completion, error
from tests.test_llm_autolabel.helpers import (
    CRITERIA,
    connect,
    for_item,
    in_turn,
    labels,
    start,
    summary,
    worked,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def lab(standin):
    return connect(standin, batch_limit=1000)


def steps(run, count):
    for _ in range(count):
        run_step(runs.jobs_of(run).get().pk)
    run.refresh_from_db()


def test_batches_give_the_same_labels_at_half_the_price(standin, lab, monkeypatch):
    monkeypatch.setattr(batches, "MAX_REQUESTS", 7)
    study = StudyFactory(rubrics=CRITERIA, rows=texts(6))
    direct = worked(start(study, lab, own_scoring=True, repeats=2, temperature=1))
    batched = worked(start(study, lab, own_scoring=True, repeats=2, batch=True))
    assert (batched.state, batched.labelled, standin.count) == ("done", 12, 72)
    assert [x.answers for _, x in sorted(labels(batched).items())] == [
        x.answers for _, x in sorted(labels(direct).items())
    ]
    assert batched.spent == pytest.approx(direct.spent / 2)
    assert (batched.reserved, batched.tally["scored"], standin.files) == (0, 12, {})


def test_steps_that_need_no_earlier_answer_share_a_batch_and_the_cache_is_used(standin):
    summary(StudyFactory(rubrics=CRITERIA, rows=texts(2)), standin)
    result = summary(StudyFactory(rubrics=CRITERIA), standin, "--batch")
    assert (result["labelled"], result["from_cache"], len(standin.batches)) == (5, 4, 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(400, "Too long."), "rejected"),
        (error(429, "Busy."), "no_reply"),
        (completion(None, refusal="No."), "refused"),
    ],
)
def test_failures_in_a_batch_are_recorded(standin, lab, reply, cause):
    standin.script = lambda body: "messages" in body and for_item(1, reply)(body)
    run = worked(start(StudyFactory(rubrics=CRITERIA), lab, batch=True))
    assert (run.state, run.labelled, run.failed) == ("done", 4, 1)
    assert runs.failures(run).get().cause == cause


@pytest.mark.parametrize(("ending", "kept"), [("expired", 2), ("failed", 0)])
def test_an_unfinished_batch_keeps_its_results(standin, lab, ending, kept):
    standin.batch_ending, standin.batch_share = ending, 0.4
    run = worked(start(StudyFactory(), lab, batch=True))
    assert (run.state, run.labelled, run.reserved, ending in run.message) == (
        "paused",
        kept,
        0,
        True,
    )
    standin.batch_ending, standin.batch_share = "completed", 1
    runs.resume(run)
    assert (worked(run).labelled, standin.count, run.unconfirmed) == (5, 5, 0)


def test_a_lost_reply_never_makes_a_second_batch(standin, lab):
    standin.script = in_turn(HANG_UP)
    run = worked(start(StudyFactory(), lab, batch=True))
    assert (run.labelled, len(standin.batches)) == (5, 1)


def test_a_refused_batch_leaves_the_run_free_to_go_on_without(standin, lab):
    standin.script = in_turn(error(400, "No batches for this model."))
    run = worked(start(StudyFactory(), lab, batch=True))
    assert (run.state, run.reserved, "No batches" in run.message) == ("paused", 0, True)
    runs.resume(run, Options())
    assert (worked(run).labelled, len(standin.batches)) == (5, 1)


def test_a_paused_run_collects_its_batch_when_it_resumes(standin, lab):
    standin.batch_ending = None
    run = start(StudyFactory(), lab, batch=True)
    steps(run, 3)
    runs.pause(run)
    assert worked(run).reserved > 0
    standin.batch_ending = "completed"
    runs.resume(run, Options())
    assert (worked(run).labelled, len(standin.batches), run.unconfirmed) == (5, 1, 0)


def test_cancelling_calls_the_batch_off_and_keeps_what_it_finished(standin, lab):
    standin.batch_ending, standin.batch_share = None, 0.4
    run = start(StudyFactory(), lab, batch=True)
    steps(run, 3)
    runs.cancel(run)
    assert (worked(run).state, run.labelled, run.reserved) == ("cancelled", 2, 0)
    assert Call.objects.count() == 2


def test_a_batch_holds_no_more_than_the_budget_covers(standin):
    lab = connect(standin, prices={"plain": 0.0, "output": 1000.0}, batch_limit=1000)
    run = worked(start(StudyFactory(rows=texts(9)), lab, batch=True, max_output=10, budget=0.017))
    assert (run.state, standin.count, run.spent) == ("paused", 3, pytest.approx(0.015))
    assert "budget" in run.message


def test_a_study_is_not_deleted_until_its_batches_are_called_off(client, standin, lab):
    standin.batch_ending = None
    run = start(study := StudyFactory(), lab, batch=True)
    steps(run, 3)
    client.force_login(study.owner)
    address = reverse("study-delete", args=[study.slug])

    def deleted():
        client.post(address, {"name": study.name})
        study.refresh_from_db()
        return study.state == study.State.DELETED

    assert not deleted()
    runs.pause(run)
    assert worked(run).state == "paused"
    assert not deleted()
    runs.cancel(run)
    assert not deleted()
    worked(run)
    assert deleted()
    assert standin.batches["batch_0"]["status"] == "cancelled"


def test_batches_that_no_worker_can_call_off_are_named(client, standin, lab):
    standin.batch_ending = None
    run = start(study := StudyFactory(), lab, batch=True)
    steps(run, 3)
    runs.pause(run)
    Connection.objects.update(origin=Connection.Origin.COMMAND)
    runs.cancel(worked(run))
    client.force_login(study.owner)
    page = client.get(reverse("study-run", args=[study.slug, run.pk]))
    assert "will be billed:</strong> batch_0." in page.text
