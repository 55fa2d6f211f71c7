import pytest
from click.testing import CliRunner

from annotation import studies
from recruitment.links import QUERY
from recruitment.rights import let_spend
from rubricate.cli import main
from tests.prolific_standin import TOKEN
from tests.test_recruitment.helpers import DRAFT, Launched, Researcher, make_study

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("token")]


@pytest.fixture
def researcher():
    study = make_study()
    let_spend(study.owner, True)
    return Researcher(study)


def test_publishing_follows_a_confirmation_with_the_cost(researcher, prolific):
    filters = "age: 18 - 40\r\n\r\nFluent languages: english; Spanish"
    researcher.post("draft", **DRAFT | {"filters": filters})
    [remote] = prolific.studies.values()
    assert "This costs $80.00" in researcher.text
    assert remote["status"] == "UNPUBLISHED"
    assert (remote["reward"], remote["content_warnings"]) == (200, ["sensitive"])
    assert remote["description"] == "<p>Read &lt;b&gt;texts&lt;/b&gt;.</p>"
    assert remote["external_study_url"] == (
        f"https://rubricate.example{researcher.study.entry_path}{QUERY}"
    )
    assert remote["filters"] == [
        {"filter_id": "age", "selected_range": {"lower": 18, "upper": 40}},
        {"filter_id": "fluent-languages", "selected_values": ["19", "63"]},
    ]
    actions = {a["action"] for code in remote["completion_codes"] for a in code["actions"]}
    assert actions == {"MANUALLY_REVIEW", "REQUEST_RETURN"}

    publishing = researcher.filled()
    assert "The study is active on Prolific" in researcher.post_to(*publishing).text
    assert "has 30 places already" in researcher.post_to(*publishing).text
    what = "Publish the study on Prolific with 30 places, for $80.00"
    assert researcher.log[-1] == (researcher.study.owner.username, what, "")


def test_a_draft_is_changed_in_place_and_a_stale_confirmation_buys_nothing(researcher, prolific):
    stale = researcher.post("draft", **DRAFT).filled()
    researcher.post("draft", **DRAFT | {"reward": "20.00"})
    assert "cost has changed" in researcher.post_to(*stale).text
    assert [study["status"] for study in prolific.studies.values()] == ["UNPUBLISHED"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reward": "1.00"}, "under Prolific's minimum of $8.00 an hour"),
        ({"reward": "2.005"}, "no more than 2 decimal places"),
        ({"filters": "Fluent langauges: English"}, "Did you mean “Fluent languages”?"),
        ({"filters": "Fluent languages: Englsh"}, "Did you mean “English”?"),
        ({"filters": "Age: young"}, "takes a range"),
        ({"filters": "Age"}, "a colon"),
    ],
)
def test_a_faulty_draft_is_not_sent(researcher, prolific, change, message):
    assert message in researcher.post("draft", **DRAFT | change).text
    assert prolific.studies == {}


def test_a_shut_study_is_not_published_and_is_paused_on_prolific(researcher, prolific):
    studies.pause_study(researcher.study)
    assert "Open the study here first" in researcher.post("draft", **DRAFT).confirm().text
    launched = Launched(prolific)
    studies.close_study(launched.study)
    assert launched.poll().remote["status"] == "PAUSED"


def test_the_confirmation_shows_the_time_limit(researcher):
    assert "Time limit28 minutes" in researcher.post("draft", **DRAFT).text


def test_a_study_that_is_recruiting_is_not_deleted(prolific):
    launched = Launched(prolific)
    launched.post_to(f"/studies/{launched.study.slug}/delete/", {"name": launched.study.name})
    assert "Stop recruiting first" in launched.text


def test_a_lost_answer_to_publishing_is_logged_and_caught_up_with(researcher, prolific):
    prolific.fail("/transition/", "hang up", after=True)
    researcher.post("draft", **DRAFT).confirm()
    assert "may or may not have been done" in researcher.log[-1][2]
    assert "published already" in researcher.get("buy").text


def test_more_places_are_bought_once(prolific):
    launched = Launched(prolific)
    assert "This costs $16.00" in launched.get("buy", places=36).text
    buying = launched.filled()
    launched.post_to(*buying).post_to(*buying)
    assert launched.remote["total_available_places"] == 36
    for action, status in [("PAUSE", "PAUSED"), ("START", "ACTIVE"), ("STOP", "COMPLETED")]:
        assert launched.post("move", action=action).remote["status"] == status


def test_only_a_study_with_this_link_and_these_codes_connects(researcher, prolific):
    remote = Launched(prolific).remote
    assert "not have this study's link" in researcher.post("connect", remote_id=remote["id"]).text
    remote["external_study_url"] = f"https://rubricate.example{researcher.study.entry_path}{QUERY}"
    assert "lacks these codes: Completed" in researcher.post("connect", remote_id=remote["id"]).text
    remote["completion_codes"] = [{"code": code} for code in researcher.listing.codes.values()]
    assert "active on Prolific" in researcher.post("connect", remote_id=remote["id"]).text
    assert len(prolific.subscriptions) == 1


def test_spending_needs_the_operators_leave(prolific):
    researcher = Researcher(make_study())
    name = researcher.study.owner.username
    assert f"rubricate prolific allow {name}" in researcher.post("draft", **DRAFT).text
    assert prolific.calls == []
    CliRunner().invoke(main, ["prolific", "allow", name])
    publishing = researcher.post("draft", **DRAFT).filled()
    CliRunner().invoke(main, ["prolific", "allow", name, "--revoke"])
    assert "You may not spend" in researcher.post_to(*publishing).text
    assert researcher.listing.is_draft


def test_a_bad_token_is_named_and_never_shown(researcher, settings, caplog):
    settings.PROLIFIC_TOKEN = f"{TOKEN}-old"
    assert "does not accept this server's token" in researcher.get("draft").text
    assert TOKEN not in researcher.html + caplog.text
