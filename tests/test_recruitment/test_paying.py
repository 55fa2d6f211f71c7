"""Paying through the API."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from recruitment import bonuses
from recruitment.api import Api
from recruitment.models import Payout
from recruitment.rights import let_spend
from tabular.errors import InputError
from tests.test_recruitment.helpers import Launched, careless, make_study
from tests.workers import run_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("token")]


@pytest.fixture
def launched(prolific):
    """One approved person, who is due a top-up of $2.00."""
    launched = Launched(prolific)
    launched.session = launched.completed(minutes=20).remote["id"]
    return launched.approve_all()


def an_hour_passes():
    Payout.objects.update(changed_at=F("changed_at") - timedelta(hours=1))


@pytest.mark.parametrize("fault", [429, 502, "hang up"])
def test_an_approval_survives_a_fault_and_pays_once(prolific, fault):
    launched = Launched(prolific)
    visitor = launched.completed()
    approving = launched.poll().get("approve").filled()
    prolific.fail("/transition/", fault, after=True)
    launched.post_to(*approving).post_to(*approving)
    run_jobs()
    assert "1 approved." in launched.poll().get("review").text
    assert prolific.rewards == {visitor.remote["id"]: 1}
    who = launched.study.owner.username
    assert [line for line in launched.log if "Approve" in line[1]] == [(who, "Approve P001", "")]


def test_an_approval_that_fails_stops_no_polling_and_goes_out_later(prolific):
    launched = Launched(prolific)
    visitor, leaver = launched.completed(), launched.arrive().start()
    launched.poll().get("approve").confirm()
    prolific.set_status(leaver.remote, "RETURNED")
    prolific.fail("/transition/", "hang up")
    run_jobs()
    assert (leaver.participant.ending, visitor.submission.status) == ("left", "AWAITING REVIEW")
    assert launched.poll().prolific.rewards == {visitor.remote["id"]: 1}


def test_a_refused_approval_is_logged_without_the_id(prolific):
    launched = Launched(prolific)
    visitor = launched.completed()
    launched.poll().get("approve").confirm()
    prolific.set_status(visitor.remote, "RETURNED")
    run_jobs()
    assert launched.log[-1][1:] == (
        "Approve P001",
        "Prolific refused: Submission [id] is RETURNED.",
    )
    assert visitor.submission.status == "RETURNED"


def test_returns_and_rejections_are_a_persons_decision(prolific):
    launched = Launched(prolific, make_study(attention_checks=2))
    asked, rejected = (launched.completed(20, careless) for _ in range(2))
    assert "0 ready to approve, 2 to look at" in launched.poll().get("review").text
    launched.post("decide", asked.submission.pk, action="return", reason="Missed both checks")
    rejection = {"action": "reject", "category": "FAILED_CHECK"}
    assert (
        "100 characters"
        in launched.post("decide", rejected.submission.pk, message="No", **rejection).text
    )
    launched.post("decide", rejected.submission.pk, message="Both checks. " * 9, **rejection)
    assert asked.remote["return_requested"]
    prolific.set_status(asked.remote, "RETURNED")
    assert rejected.remote["status"] == "REJECTED"
    assert not rejected.participant.rater.excluded
    assert "No bonus is due" in launched.poll().post("prepare").text


def test_a_bonus_is_paid_after_its_cost_is_shown_and_only_once(launched, prolific):
    assert "it costs $2.67" in launched.post("prepare").text
    assert prolific.bonuses == {}
    paying = launched.filled(action="pay")
    launched.post_to(*paying).post_to(*paying).poll()
    assert "No bonus is due" in launched.post("prepare").text
    assert prolific.bonuses == {launched.session: [200]}


def test_a_share_is_not_paid_on_top_of_a_reward_that_came_after_it_was_prepared(prolific):
    launched = Launched(prolific)
    launched.completed(minutes=10)
    slow = launched.arrive().start().answer(toxic="no")
    prolific.set_status(slow.remote, "TIMED-OUT")
    paying = launched.poll().post("prepare").filled(action="pay")
    prolific.set_status(slow.remote, "APPROVED")
    launched.poll().post("prepare")
    launched.post_to(*paying)
    assert prolific.bonuses == {}


@pytest.mark.parametrize("fault", [500, 504, 408, "hang up"])
@pytest.mark.parametrize("went_through", [True, False])
def test_an_unknown_outcome_waits_for_a_person(launched, prolific, fault, went_through):
    prolific.fail("/pay/", fault, after=went_through)
    url, paying = launched.post("prepare").filled(action="pay")
    launched.post_to(url, paying).post_to(url, paying).poll()
    assert "It is not known whether Prolific paid" in launched.get("pay").text
    assert "No bonus is due" in launched.post("prepare").text
    assert "may still be paying" in launched.post_to(url, {"action": "was-not-paid"}).text
    assert sum(path.endswith("/pay/") for _, path in prolific.calls) == 1

    an_hour_passes()
    launched.post_to(url, {"action": "was-not-paid"})
    if went_through:
        assert "shows these bonuses as paid" in launched.text
        launched.post_to(url, {"action": "was-paid"})
    else:
        launched.post("prepare").confirm(action="pay")
    assert prolific.bonuses == {launched.session: [200]}
    assert "Nothing is due" in launched.get("pay").text


@pytest.mark.parametrize("status", [400, 429])
def test_a_refused_payout_is_due_again(launched, prolific, status):
    prolific.fail("/pay/", status)
    launched.post("prepare").confirm(action="pay")
    assert prolific.bonuses == {}
    launched.post("prepare").confirm(action="pay")
    assert prolific.bonuses == {launched.session: [200]}


@pytest.mark.django_db(transaction=True)
def test_a_crash_after_the_call_leaves_it_unknown(launched, prolific, monkeypatch):
    paying, send = launched.post("prepare").filled(action="pay"), Api.send

    def send_and_die(*args, **options):
        send(*args, **options)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(Api, "send", send_and_die)
        with pytest.raises(SystemExit):
            launched.post_to(*paying)
    assert "dealt with already" in launched.post_to(*paying).text
    assert Payout.objects.get().state == "unknown"
    assert "may or may not" in launched.log[-1][2]
    assert prolific.bonuses == {launched.session: [200]}


@pytest.mark.django_db(transaction=True)
def test_many_at_once_pay_once(launched, prolific):
    def prepare_and_pay(_):
        with suppress(InputError):
            bonuses.pay(bonuses.prepare(launched.listing), "someone")
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(prepare_and_pay, range(12)))
    assert prolific.bonuses == {launched.session: [200]}


def test_an_extra_bonus_comes_on_top(launched, prolific):
    pk = launched.listing.submissions.get().pk
    assert "greater than" in launched.post("prepare", chosen=pk, extra="-1").text
    launched.post("prepare", chosen=pk, extra="0.30").confirm(action="pay")
    launched.post("prepare").confirm(action="pay")
    assert prolific.bonuses == {launched.session: [30, 200]}


def test_paying_needs_the_operators_leave(launched, prolific):
    paying, waiting = launched.post("prepare").filled(action="pay"), launched.completed()
    approving = launched.poll().get("approve").filled()
    let_spend(launched.study.owner, False)
    for request in (paying, approving):
        assert "You may not spend" in launched.post_to(*request).text
    assert launched.poll().prolific.bonuses == {}
    assert waiting.remote["status"] == "AWAITING REVIEW"
