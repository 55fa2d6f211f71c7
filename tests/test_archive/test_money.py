"""An import makes no payment and no charge happen again."""

from datetime import timedelta

import pytest
from django.db.models import F

from jobs.models import Job
from jobs.sweep import sweep
from llm_autolabel.models import Batch, Run
from recruitment.models import Payout
from tests.factories import StudyFactory, texts
from tests.test_archive.helpers import bring, edit, export, refusal
from tests.test_llm_autolabel.helpers import KEY, connect, start, worked
from tests.test_recruitment.helpers import Launched, Researcher
from tests.workers import run_jobs

pytestmark = pytest.mark.usefixtures("token")


@pytest.fixture
def launched(prolific):
    """Two approved people, each due a top-up of $2.00."""
    launched = Launched(prolific)
    launched.sessions = [launched.completed(minutes=20).remote["id"] for _ in range(2)]
    return launched.approve_all()


def moved(launched, path):
    return Researcher(bring(path, "--move", "--name", "Moved", owner=launched.study.owner))


def test_what_the_original_paid_after_the_export_is_not_paid_again(launched, prolific, tmp_path):
    path = export(launched.study, tmp_path / "study.zip")
    early, late = launched.sessions
    prolific.bonuses[early] = [200]
    copy = moved(launched, path)
    assert "has paid 1 of these people already" in copy.post("prepare").confirm(action="pay").text
    assert prolific.bonuses == {early: [200]}
    copy.post("prepare").confirm(action="pay")
    assert prolific.bonuses == {early: [200], late: [200]}
    assert "No bonus is due" in copy.post("prepare").text


def test_a_prepared_payout_may_have_gone_out(launched, prolific, tmp_path):
    launched.post("prepare")
    path = export(launched.study, tmp_path / "study.zip")
    launched.confirm(action="pay")
    copy = moved(launched, path)
    payout = copy.listing.payouts.get()
    assert payout.state == "unknown"
    assert "dealt with already" in copy.post("payout", payout.pk, action="pay").text
    Payout.objects.update(changed_at=F("changed_at") - timedelta(hours=1))
    assert (
        "shows these bonuses as paid" in copy.post("payout", payout.pk, action="was-not-paid").text
    )
    assert list(prolific.bonuses.values()) == [[200], [200]]


def test_an_archive_that_nobody_vouches_for_never_reaches_prolific(prolific, tmp_path):
    launched = Launched(prolific)
    launched.completed()
    launched.poll().get("approve").confirm()  # the approval waits for a worker
    path = export(launched.study, tmp_path / "study.zip")
    Job.objects.all().delete()
    launched.listing.update(due_at=None)
    copy = Researcher(bring(path))
    sweep()
    run_jobs()
    assert not copy.listing.connected
    assert "1 ready to approve" in copy.get("review").text
    assert prolific.rewards == {}


def test_an_unfinished_run_waits_and_then_does_only_what_is_missing(standin, tmp_path):
    study, lab = StudyFactory(rows=texts(8)), connect(standin)
    worked(start(study, lab, limit=3))
    start(study, lab)
    path = export(study, tmp_path / "study.zip")
    Job.objects.all().delete()
    study.runs.get().calls.all().delete()  # the original's answers are not on this server
    copy = bring(path)
    sweep()
    run_jobs()
    assert (copy.runs.get().state, len(standin.bodies)) == ("paused", 3)
    run = worked(start(copy, lab))
    assert (run, run.state, run.labelled) == (copy.runs.get(), "done", 8)
    assert len(standin.bodies) == 8


def test_imported_answers_serve_their_own_study_and_no_other(standin, tmp_path):
    study, lab = StudyFactory(rows=texts(5)), connect(standin)
    worked(start(study, lab, trial=True))
    copy = bring(export(study, tmp_path / "study.zip"))
    study.runs.get().calls.all().delete()
    worked(start(copy, lab))
    assert len(standin.bodies) == 5
    worked(start(StudyFactory(rows=texts(5)), lab))
    assert len(standin.bodies) == 10


def test_an_archive_can_send_no_key_anywhere(standin, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)
    study = StudyFactory()
    worked(start(study, connect(standin, key_variable="LAB_KEY"), limit=1))
    path = export(study, tmp_path / "study.zip")
    connection = bring(path).runs.get().connection
    assert (connection.name, connection.origin, connection.key_variable) == ("lab", "removed", "")
    edit(path, "connections", key_variable="LAB_KEY")
    assert "connections.key_variable" in refusal("archive", "import", path, "--name", "x")


def test_no_archive_is_made_while_a_batch_is_out(standin, tmp_path):
    study = StudyFactory()
    start(study, connect(standin))
    Batch.objects.create(run=Run.objects.get(), remote_id="batch_1")
    assert "has batches" in refusal("archive", "export", study.slug, "-o", tmp_path / "study.zip")
    assert list(tmp_path.iterdir()) == []
