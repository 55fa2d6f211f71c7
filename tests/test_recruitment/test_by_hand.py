"""Paying with no token: lists to paste into Prolific."""

import re

import pytest
from click.testing import CliRunner
from django.apps import apps
from django.core import serializers
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation import exclusion, leaving, studies
from annotation.models import Membership, Rater, Study
from annotation.simulation.dryrun import send_bots, start_dry_run
from console.urls.prolific import study_patterns
from recruitment.ledger import ledger_of
from recruitment.rights import let_spend
from rubricate.cli import main
from tests.factories import UserFactory, texts
from tests.test_recruitment.helpers import (
    DRAFT,
    TWO_ARMS,
    Researcher,
    Visitor,
    careless,
    make_study,
)

pytestmark = pytest.mark.django_db

TERMS = {"reward": "2.00", "minutes": 10, "currency": "USD", "equal_rates": "on"}
REJECTION = "You were asked twice to choose a stated answer, and chose another both times. " * 2


def two_arms(quick, slow, **terms):
    """One finished visitor in each arm, who took those minutes."""
    researcher = Researcher(make_study(rubrics=TWO_ARMS)).post("pay", **TERMS | terms)
    visitors = [Visitor(researcher.study).press() for _ in range(2)]
    visitors.sort(key=lambda visitor: visitor.participant.arm.name)
    return researcher, [
        v.finish(minutes) for v, minutes in zip(visitors, (quick, slow), strict=True)
    ]


@pytest.mark.parametrize(
    ("quick", "slow", "terms", "top_ups"),
    [
        (10, 20, {}, [0, 200]),
        (12, 25, {}, [40, 300]),  # both are under $12 an hour
        (5, 10, {}, [0, 200]),  # both are over it, and the slow arm earns no less
        (5, 12, {"equal_rates": ""}, [0, 40]),
        (10, 20, {"currency": "GBP", "equal_rates": ""}, [0, 100]),
        (10, 20.01, {"hourly_rate": "15"}, [50, 301]),  # rounded up
    ],
)
def test_the_top_up(quick, slow, terms, top_ups):
    researcher, _ = two_arms(quick, slow, **terms)
    assert [rate.top_up for rate in ledger_of(researcher.listing).rates] == top_ups


def test_someone_who_rushed_and_is_excluded_lowers_nobodys_pay_and_is_still_paid():
    researcher = Researcher(make_study()).post("pay", **TERMS)
    Visitor(researcher.study).finish(20)
    exclusion.exclude(Visitor(researcher.study).finish(1).participant)
    assert "$6.00 an hour in “plain”" in researcher.get("pay").text
    assert len(researcher.get("approve").pasted) == 2


def test_the_lists_hold_each_payment_once():
    researcher, (quick, slow) = two_arms(10, 20)
    quitter = Visitor(researcher.study).start().answer(toxic="no").withdraw()
    Visitor(researcher.study).start().answer(toxic="no")  # still at work
    ids = [visitor.submission.person_id for visitor in (quick, slow, quitter)]
    assert sorted(researcher.get("approve").pasted) == sorted(ids[:2])
    researcher.confirm()
    assert "Nobody there can be approved" in researcher.get("approve").text

    half = "1.00" if quitter.participant.arm.name == "quick" else "2.00"
    listed = [f"{ids[1]},2.00", f"{ids[2]},{half}"]
    assert researcher.post("prepare").pasted == listed
    assert researcher.post("prepare").pasted == listed
    paying = researcher.filled(action="pay")
    assert "The bonuses are paid" in researcher.post_to(*paying).text
    assert "dealt with already" in researcher.post_to(*paying).text
    assert "No bonus is due" in researcher.post("prepare").text
    assert researcher.listing.payouts.count() == 1


def test_a_discarded_list_is_due_again_and_a_higher_rate_adds_only_the_difference():
    researcher, (_, slow) = two_arms(5, 20, equal_rates="")
    researcher.get("approve").confirm().post("prepare").confirm(action="discard")
    assert researcher.post("prepare").pasted == [f"{slow.submission.person_id},2.00"]
    researcher.confirm(action="pay").post("pay", **TERMS | {"equal_rates": "", "hourly_rate": "15"})
    assert researcher.post("prepare").pasted == [f"{slow.submission.person_id},1.00"]
    assert "currency stays" in researcher.post("pay", **TERMS | {"currency": "GBP"}).text


@pytest.mark.parametrize(
    ("checks", "advertised", "took", "offered"),
    [(2, 10, 10, True), (1, 10, 10, False), (1, 4, 4, True), (1, 4, 6, False), (0, 4, 0.1, False)],
)
def test_rejection_is_offered_only_within_the_policy(checks, advertised, took, offered):
    researcher = Researcher(make_study(attention_checks=checks))
    researcher.post("pay", **TERMS | {"minutes": advertised})
    visitor = Visitor(researcher.study).finish(took, careless)
    pk = visitor.submission.pk
    assert bool(researcher.get("submission", pk).main.select("[value=reject]")) == offered
    assert visitor.submission.status == ""
    researcher.post("decide", pk, action="reject", category="FAILED_CHECK", message=REJECTION)
    assert (visitor.submission.status == "REJECTED") == offered
    assert not visitor.participant.rater.excluded


def test_speed_is_a_ground_only_at_three_standard_deviations():
    researcher = Researcher(make_study(tasks_per_participant=1))
    for minutes in [*[10] * 14, 7, 1]:
        Visitor(researcher.study).finish(minutes)
    grounds = [list(line.grounds) for line in ledger_of(researcher.listing).lines]
    assert grounds == [[]] * 15 + [["TOO_QUICKLY"]]
    assert "15 ready to approve, 1 to look at" in researcher.get("review").text


def test_recording_a_return_frees_the_tasks():
    researcher = Researcher(make_study(rows=texts(2), labels_per_item=1))
    visitor = Visitor(researcher.study).start().answer(toxic="no")
    researcher.post("decide", visitor.submission.pk, action="RETURNED")
    assert len(Visitor(researcher.study).start().work()) == 2


def test_someone_paid_for_their_part_is_not_also_approved_unseen():
    researcher = Researcher(make_study()).post("pay", **TERMS)
    dropout = Visitor(researcher.study).start().answer(toxic="no")
    studies.close_study(researcher.study)
    assert researcher.post("prepare").pasted == [f"{dropout.submission.person_id},1.00"]
    researcher.confirm(action="pay")
    assert dropout.open().code_kind == "study_closed"
    assert "0 ready to approve, 1 to look at" in researcher.get("review").text
    assert "would get both" in researcher.get("approve", chosen=dropout.submission.pk).text


def test_a_dry_run_shows_rates_but_pays_nobody_and_never_calls(prolific, token):
    study = make_study(rubrics=TWO_ARMS)
    let_spend(study.owner, True)
    copy = start_dry_run(study)
    list(send_bots(copy, most=4, careless=0, vanishing=0, seed=1))
    researcher = Researcher(copy, study.owner).post("pay", **TERMS | {"reward": "0.01"})
    assert "which is simulated" in researcher.text
    assert "Nobody there can be approved" in researcher.get("approve").text
    assert "No bonus is due" in researcher.post("prepare").text
    assert "never reaches Prolific" in researcher.post("draft", **DRAFT).text
    assert "never reaches Prolific" in researcher.post("connect", remote_id="a").text
    assert len(researcher.client.post(researcher.url("key")).content.splitlines()) == 1
    assert prolific.calls == []


def test_a_dry_run_shows_the_review_at_the_real_reward_and_no_link_to_paste():
    study = make_study(attention_checks=2)
    Researcher(study).post("pay", **TERMS)
    options = ["--bots", "1", "--careless", "0", "--vanishing", "0"]
    assert CliRunner().invoke(main, ["simulate", study.slug, *options]).exit_code == 0
    copy = Study.objects.get(is_dry_run=True)
    researcher = Researcher(copy, study.owner)
    assert "an hour in “plain”" in researcher.get("pay").text
    assert copy.entry_path not in researcher.get("").html
    assert "never launched" in CliRunner().invoke(main, ["prolific", "codes", copy.slug]).output
    pk = Visitor(copy).finish(choose=careless).submission.pk
    assert "1 would be ready to approve, with 1 to look at" in researcher.get("review").text
    assert "Failed 2 of the attention checks" in researcher.text
    researcher.post("decide", pk, action="reject", category="FAILED_CHECK", message=REJECTION)
    assert researcher.log == []


def test_a_simulated_rater_in_a_real_study_is_on_no_list():
    researcher, (quick, slow) = two_arms(10, 20)
    Rater.objects.filter(participant=slow.participant).update(simulated=True)
    assert researcher.get("approve").pasted == [quick.submission.person_id]


def test_ids_are_in_the_key_file_alone_and_erasure_leaves_none():
    researcher, (_, slow) = two_arms(10, 20)
    ids = slow.submission.person_id, slow.submission.remote_id
    researcher.post("decide", slow.submission.pk, action="return", reason=f"Dear {ids[0]}")
    researcher.get("approve", chosen=slow.submission.pk).confirm()
    researcher.post("prepare").confirm(action="pay")
    assert str(slow.participant) in researcher.post("find", id=f" {ids[0].upper()} ").text
    key = researcher.client.post(researcher.url("key")).content.decode()
    assert f"{slow.participant},slow,{ids[0]},{ids[1]},APPROVED" in key
    assert researcher.log[-1] == (researcher.study.owner.username, "Download the key file", "")
    export = researcher.client.get(f"/studies/{researcher.study.slug}/export/labels/?all=1")
    labels = export.getvalue().decode()
    assert str(slow.participant) in labels
    assert not any(id in labels + researcher.get("records").html for id in ids)

    leaving.erase(slow.participant)
    rows = (row for model in apps.get_models() for row in model.objects.all())
    everything = serializers.serialize("json", rows)
    assert not any(id in everything for id in ids)
    assert "$2.00 to 1" in researcher.get("pay").text


@pytest.mark.parametrize("removal", ["participants/{}/erase/", "delete/"])
@pytest.mark.parametrize(
    ("steps", "debt"),
    [(0, "the review of"), (1, "$2.00 in bonuses"), (2, "$2.00 in bonuses"), (3, None)],
)
def test_erasing_or_deleting_loses_no_debt_unseen(removal, steps, debt):
    researcher, (_, slow) = two_arms(10, 20)
    paying = [
        lambda: researcher.get("approve").confirm(),
        lambda: researcher.post("prepare"),
        lambda: researcher.confirm(action="pay"),
    ]
    for step in paying[:steps]:
        step()
    study = researcher.study
    url = f"/studies/{study.slug}/{removal.format(slow.participant.pk)}"
    form = researcher.show(researcher.client.get(url.removesuffix("erase/"))).main
    assert bool(form.select("[name=waived]")) == bool(debt)
    data = {"sure": "on", "name": study.name}
    if debt:
        refusal = f"Nothing was removed. Still owed on Prolific: {debt}"
        assert refusal in researcher.post_to(url, data).text
        data["waived"] = "on"
    assert re.search("is (erased|deleted)", researcher.post_to(url, data).text)
    assert ("still owed" in researcher.log[-1][1]) == bool(debt)


def test_only_the_owner_sees_ids_and_only_members_see_anything():
    researcher, (_, slow) = two_arms(10, 20)
    payout = researcher.get("approve").confirm().post("prepare").listing.payouts.get()
    colleague = Researcher(researcher.study, user := UserFactory())
    Membership.objects.create(study=researcher.study, user=user)
    outsider, before = Researcher(researcher.study, UserFactory()), researcher.log
    for pattern in study_patterns:
        name = pattern.name.removeprefix("prolific").lstrip("-")
        pk = payout.pk if name == "payout" else slow.submission.pk
        url = researcher.url(name, *[pk] * len(pattern.pattern.converters))
        data = TERMS | {"action": "pay", "chosen": pk, "id": slow.submission.person_id}
        for method in ("get", "post"):
            assert getattr(outsider.client, method)(url, data).status_code in (404, 405)
            assert "sign-in" in getattr(Client(), method)(url, data)["Location"]
            seen = getattr(colleague.client, method)(url, data, follow=True)
            assert slow.submission.person_id.encode() not in seen.content
    assert researcher.log == before


@pytest.mark.parametrize("name", ["", "review", "approve", "pay", "records"])
def test_query_counts_do_not_grow(name):
    researcher, _ = two_arms(10, 20)
    counts = []
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            researcher.get(name)
        counts.append(len(queries))
        Visitor(researcher.study).finish()
    assert counts[0] == counts[1]
