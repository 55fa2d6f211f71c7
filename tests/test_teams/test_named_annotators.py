import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.models import Label, Participant, Rater
from tests.factories import StudyFactory, UserFactory
from tests.people import Person
from tests.test_gold.helpers import command, seal, voted
from tests.test_teams.helpers import (
    PASSWORD,
    Named,
    invite,
    main_of,
    member,
    sign_up,
    signed_in,
    url,
    words,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return StudyFactory(
        name="Criteria help", recruitment="team", rubrics={"control": "toxicity-plain"}
    )


def test_from_an_invitation_to_named_labels_on_two_devices(client, study, tmp_path):
    link = invite(study, "annotator")
    seen = [client.get(link).text, (home := sign_up(client, link, "coder")).text]
    assert main_of(home).select_one("#work a")["href"] == study.entry_path
    user = study.memberships.get(role="annotator").user
    laptop = Named(study, user)
    assert "You take part as coder" in laptop.main.text
    assert "pseudonym" not in laptop.main.text
    waiting = laptop.start().answer(toxic="yes").texts
    phone = Named(study, user)
    assert phone.texts == waiting
    assert phone.participant.key not in phone.press("stop").html
    assert len(phone.press().work()) == 4
    seen += [phone.html, client.get("/").text, client.get("/account/").text]
    for secret in (study.name, study.slug, "control", "toxicity-plain", "/rubrics/"):
        assert secret not in "".join(seen)
    assert "coder" in words(signed_in(study.owner).get(url("study-participants", study)))
    command("export", study.slug, "labels", "--output", tmp_path / "labels.jsonl")
    rows = map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())
    assert [row["rater"] for row in rows] == ["coder"] * 5


def test_consent_on_two_devices_admits_one_person(study):
    user = member(study, "annotator")
    for device in [Named(study, user), Named(study, user)]:
        device.press()
    assert Participant.objects.get().rater.user == user


def test_only_those_who_may_label_join_a_team_study(client, study):
    assert client.post(study.entry_path).url.startswith("/sign-in/?next=/s/")
    for user in (UserFactory(), member(study, "reader"), member(study, "adjudicator")):
        assert signed_in(user).get(study.entry_path).status_code == 403
    assert Named(study, study.owner).start().participant.rater.user == study.owner


def test_an_open_link_serves_both_until_it_is_closed(client):
    study = StudyFactory()
    early = Person(study).start()
    named = Named(study, member(study, "annotator", username="P001")).start()
    assert [str(each.participant) for each in (early, named)] == ["P001", "P001 (2)"]
    assert "Sign in first" in Person(study).main.text
    assert Named(study, study.owner).start().participant.rater.user is None
    signed_in(study.owner).post(url("study-team-only", study))
    assert client.get(study.entry_path).url.startswith("/sign-in/")
    assert early.open().texts


def test_saving_costs_what_it_does_without_an_account():
    study, statements = StudyFactory(), []
    Person(study).start().answer(toxic="no")
    for person in (Person(study), Named(study, member(study, "annotator"))):
        person.start()
        with CaptureQueriesContext(connection) as queries:
            person.answer(toxic="no")
        statements.append([query["sql"] for query in queries])
    assert len(statements[0]) == len(statements[1])
    for table in ("session", "accounts_user", "membership", "axes"):
        assert table not in "".join(statements[1])


@pytest.mark.parametrize("how", ["removed", "demoted", "disabled", "new password"])
def test_an_open_tab_stops_saving(study, how):
    user = member(study, "annotator")
    person = Named(study, user).start().answer(toxic="no")
    if how == "new password":
        link = command("researcher", "reset", user).stdout.strip()
        client = Client()
        client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    elif how == "disabled":
        command("researcher", "disable", user)
    elif how == "demoted":
        command("team", "set", study.slug, user, "reader")
    else:
        command("team", "remove", study.slug, user)
    late = person.filled(answers={"0-toxic": "no"})
    assert "data-entry" not in person.client.post(*late, follow=True).text
    assert Label.objects.filter(status="counted", rater__excluded=False).count() == 1


def test_a_cookie_is_not_inherited_on_a_shared_browser(study):
    first, second = member(study, "annotator"), member(study, "annotator")
    person = Named(study, first).start()
    key = person.participant.key
    assert person.client.cookies["rubricate_participant"]["max-age"] == ""
    assert Client().get(f"{study.entry_path}resume/{key}/").status_code == 404
    person.client.force_login(second)
    assert person.open().heading == "Before you begin"
    assert person.start().participant.rater.user == second


def test_erasing_takes_the_name_too(study):
    person = Named(study, member(study, "annotator")).start().answer(toxic="no").participant
    signed_in(study.owner).post(url("study-erase", study, person.pk), {"sure": "on"})
    assert list(Rater.objects.values_list("name", "user")) == [("P002", None)]


def test_a_study_for_the_team_has_a_dry_run(study):
    result = command("simulate", study.slug, "--bots", 2, "--vanishing", 0)
    assert result.exit_code == 0, result.output
    assert Label.objects.filter(rater__simulated=True).count() == 10


def test_the_datasheet_says_that_the_team_was_invited():
    seal(study := voted([[1, 1]], recruitment="team"))
    datasheet = command("gold", "datasheet", study.slug).stdout
    assert "participants by personal invitation, who used" in datasheet


def test_the_team_page_shows_an_annotator_as_one_in_a_prolific_study():
    """The role is not on offer there, and a browser would choose the first one: Owner."""
    study = StudyFactory(recruitment="prolific")
    member(study, "annotator")
    page = main_of(signed_in(study.owner).get(url("study-team", study)))
    assert page.select_one("#members option[selected]")["value"] == "annotator"
