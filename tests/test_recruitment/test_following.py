"""Verifying arrivals, and following their statuses."""

import time

import pytest
from django.utils import timezone

from annotation import exclusion, studies
from annotation.models import Participant
from jobs.models import Job
from jobs.sweep import sweep
from recruitment import statuses
from tests.factories import texts
from tests.prolific_standin import TOKEN, new_id
from tests.test_recruitment.helpers import Launched, Visitor, deliver, link_to, make_study
from tests.workers import run_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("token")]

CONSENT, UNKNOWN = "Before you begin", "Prolific does not know this link"


def test_an_arrival_must_match_a_running_submission_to_this_study(prolific):
    launched, other = Launched(prolific), Launched(prolific)
    study = launched.study
    ours, theirs = (prolific.begin(each.remote["id"]) for each in (launched, other))
    for link in [
        link_to(study),
        link_to(study, None, ours["id"]),
        link_to(study, theirs["participant"], theirs["id"]),
    ]:
        assert Visitor(study, link).heading == UNKNOWN
    prolific.set_status(ours, "RETURNED")
    assert Visitor(study, prolific.link(ours)).heading == "This submission has ended"
    theirs["parent_study_id"] = launched.remote["id"]  # as in a quota study
    assert Visitor(study, link_to(study, theirs["participant"], theirs["id"])).heading == CONSENT
    assert launched.arrive().press().submission.proof == "verified"


@pytest.mark.parametrize("fault", [503, 429, 401, "hang up"])
def test_an_outage_locks_nobody_out_and_they_are_verified_later(prolific, fault):
    launched = Launched(prolific)
    for _ in range(2):
        prolific.fail("/submissions/", fault)
    honest, forger = launched.arrive().finish(), Visitor(launched.study).finish()
    assert honest.submission.proof == forger.submission.proof == "pending"
    assert "0 ready" in launched.get("review").text
    prolific.complete(honest.remote, honest.code)
    assert "1 ready" in launched.poll().get("review").text
    assert (honest.submission.proof, forger.submission.proof) == ("verified", "refuted")
    assert forger.participant.rater.excluded
    assert forger.open().code_kind == "no_place"


@pytest.mark.parametrize("status", [503, 403, 404])
def test_a_long_outage_refutes_nobody(prolific, status):
    launched = Launched(prolific)
    prolific.down = status
    honest = launched.arrive().press()
    assert "verified later" in launched.poll().get("").text
    assert honest.submission.proof == "pending"
    prolific.down = None
    assert "verified later" not in launched.poll().get("").text


def test_using_someones_id_in_an_outage_does_not_keep_them_out(prolific):
    launched, person = Launched(prolific), new_id()
    prolific.fail("/submissions/", 503)
    forger = Visitor(launched.study, link_to(launched.study, person)).press()
    assert launched.arrive(person).press().participant != forger.participant


def test_the_signed_link(prolific):
    launched = Launched(prolific, signed="on")
    remote, other = (prolific.begin(launched.remote["id"]) for _ in range(2))
    bare, _, _ = prolific.link(remote).partition("&prolific_token")
    expired = prolific.link(remote, exp=time.time() - 60)
    for link in [
        bare,
        f"{bare}&prolific_token={prolific.link(other).partition('prolific_token=')[2]}",
        prolific.link(remote, key="another"),
        prolific.link(remote, aud="https://elsewhere.example/"),
        prolific.link(remote, prolific={"workspace_id": "another"}),
    ]:
        assert Visitor(launched.study, link).heading == UNKNOWN
    assert Visitor(launched.study, expired).heading == "This link has expired"
    prolific.down = 503  # the keys are at hand, so the signature is enough
    visitor = Visitor(launched.study, prolific.link(remote)).press()
    assert visitor.submission.proof == "verified"
    assert Visitor(launched.study, expired).participant == visitor.participant


def test_a_signed_study_admits_people_while_the_keys_cannot_be_had(prolific):
    launched = Launched(prolific, signed="on")
    prolific.down = 503
    assert launched.arrive().press().submission.proof == "pending"


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
@pytest.mark.parametrize("by_webhook", [True, False])
def test_leaving_frees_the_tasks(prolific, status, by_webhook):
    launched = Launched(prolific, make_study(rows=texts(2), labels_per_item=1))
    leaver = launched.arrive().start().answer(toxic="no")
    prolific.set_status(leaver.remote, status)
    if by_webhook:
        assert set(deliver(2 * prolific.deliveries()[::-1])) == {200}  # repeated, and out of order
    else:
        launched.poll()
    assert (leaver.submission.status, leaver.participant.ending) == (status, "left")
    assert len(launched.arrive().start().work()) == 2


def test_someone_who_finished_and_then_timed_out_keeps_labels_and_reward(prolific):
    launched = Launched(prolific)
    visitor = launched.arrive().finish()
    prolific.set_status(visitor.remote, "TIMED-OUT")
    launched.approve_all()
    assert not visitor.participant.rater.excluded
    assert prolific.rewards == {visitor.remote["id"]: 1}


def test_a_webhook_without_the_right_signature_does_nothing(prolific):
    visitor = Launched(prolific).arrive().start()
    prolific.set_status(visitor.remote, "RETURNED")
    path, body, headers = prolific.deliveries()[-1]
    retimed = headers | {"X-Prolific-Request-Timestamp": "1"}
    assert (
        deliver([(path, body, {}), (path, body + " ", headers), (path, body, retimed)]) == [403] * 3
    )
    assert visitor.participant.ending == ""


def test_a_workspaces_own_secret_is_kept(prolific):
    prolific.secret = "theirs"
    Launched(prolific)
    assert prolific.secret == "theirs"


def test_an_older_reading_changes_nothing_and_a_restoration_stays(prolific):
    launched, earlier = Launched(prolific), timezone.now()
    visitor = launched.arrive().start().answer(toxic="no")
    prolific.set_status(visitor.remote, "TIMED-OUT")
    launched.poll()
    statuses.record(visitor.submission, "ACTIVE", earlier)
    exclusion.restore(visitor.participant)
    assert visitor.submission.status == "TIMED-OUT"
    launched.poll()
    assert not visitor.participant.rater.excluded


def test_with_no_https_address_the_sweep_polls_every_page(prolific, settings):
    settings.PUBLIC_URL = ""
    launched = Launched(prolific, places=50)
    for _ in range(44):
        prolific.complete(prolific.begin(launched.remote["id"]), "NOCODE")
    prolific.set_status(launched.arrive().press().remote, "RETURNED")
    prolific.throttle_every = 3
    sweep()
    assert TOKEN not in str(list(Job.objects.values()))
    run_jobs()
    assert Participant.objects.get().ending == "left"
    assert "44 more await review on Prolific" in launched.get("review").text
    assert prolific.subscriptions == {}


def test_polling_ends_when_all_is_over(prolific):
    launched = Launched(prolific)
    launched.completed()
    studies.close_study(launched.study)
    assert launched.poll().listing.due_at
    assert launched.approve_all().listing.due_at is None
