import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.models import User
from accounts.researchers import first_researcher
from annotation import teams
from annotation.logbook import OPERATOR
from annotation.models import Invitation, Study
from annotation.simulation.dryrun import start_dry_run
from llm_autolabel.models import Run
from tabular.errors import InputError
from tests.factories import StudyFactory, UserFactory
from tests.openai_standin import StandIn
from tests.test_gold.helpers import MOODS, Researcher, command, voted
from tests.test_llm_autolabel.helpers import connect, start, worked
from tests.test_teams.helpers import PASSWORD, invite, member, sign_up, signed_in, url, words

pytestmark = pytest.mark.django_db


def roles(study):
    return dict(study.memberships.values_list("user__username", "role"))


def change(study, user, by=None, **data):
    path = url("study-member", study, study.memberships.get(user=user).pk)
    return signed_in(by or study.owner).post(path, data, follow=True)


def test_a_link_makes_one_guest_with_its_role(client):
    study = StudyFactory()
    link = invite(study, "reader")
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    assert study.name in words(client.get(link))
    assert "too common" in words(
        sign_up(client, link, "x", password1="1234567890", password2="1234567890")
    )
    assert "already exists" in words(sign_up(client, link, study.owner.username.upper()))
    assert sign_up(client, link, "coder").request["PATH_INFO"] == url("study", study)
    assert sign_up(Client(), link, "late").status_code == 404
    assert roles(study) == {study.owner.username: "owner", "coder": "reader"}
    assert list(User.objects.filter(is_guest=True)) == [User.objects.get(username="coder")]


def test_an_account_joins_as_it_is_and_a_member_leaves_the_link_unused(client):
    study, other = StudyFactory(), UserFactory()
    other.set_password(PASSWORD)
    other.save()
    link = invite(study, "adjudicator").removeprefix("http://testserver")
    signed_in(study.owner).post(link)
    back = client.post("/sign-in/", {"username": other, "password": PASSWORD, "next": link})
    assert back.url == link
    client.post(link)
    assert roles(study) == {study.owner.username: "owner", other.username: "adjudicator"}
    assert not User.objects.filter(is_guest=True).exists()


def test_a_link_ends_with_time_cancelling_its_sender_or_its_study(client):
    study = StudyFactory()
    second = member(study, "owner")
    old, cancelled, theirs, last = (invite(study, "owner", by) for by in (None, None, second, None))
    first, unwanted, *_ = study.invitations.all()
    Invitation.objects.filter(pk=first.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
    signed_in(study.owner).post(url("study-invitation-cancel", study, unwanted.pk))
    change(study, second, role="researcher")
    assert [client.get(x).status_code for x in (old, cancelled, theirs, last)] == [404] * 3 + [200]
    signed_in(study.owner).post(url("study-delete", study), {"name": study.name})
    assert client.get(last).status_code == 404


def test_a_study_keeps_an_owner():
    study = StudyFactory()
    owner, second = study.owner, member(study, "researcher")
    member(study, "owner", is_active=False)
    for page in (
        change(study, owner, role="reader"),
        change(study, owner, action="remove"),
        signed_in(owner).post(url("study-leave", study), follow=True),
    ):
        assert "A study needs an owner" in words(page)
    assert "needs an owner" in command("team", "remove", study.slug, owner).stderr
    assert f"only owner of: {study.slug}" in command("researcher", "disable", owner).stderr
    change(study, second, role="owner")
    assert "no longer in the team" in words(change(study, owner, action="remove"))
    assert signed_in(owner).get(url("study", study)).status_code == 404


@pytest.mark.parametrize("role", ["reader", "owner"])
def test_a_removed_member_leaves_the_dry_runs_too(role):
    study = StudyFactory()
    leaver = member(study, role)
    copy = start_dry_run(study)
    if role == "owner":
        teams.remove(copy, study.owner, OPERATOR)
    assert signed_in(leaver).get(url("study", copy)).status_code == 200
    teams.remove(study, leaver, OPERATOR)
    assert signed_in(leaver).get(url("study", copy)).status_code == 404
    assert copy.memberships.get(role="owner").user == study.owner


def at_once(*deeds):
    barrier = Barrier(len(deeds))

    def do(deed):
        barrier.wait()
        with suppress(InputError):
            deed()
        connection.close()

    with ThreadPoolExecutor(len(deeds)) as pool:
        list(pool.map(do, deeds))


@pytest.mark.django_db(transaction=True)
def test_races_leave_one_owner_and_admit_one_person():
    study = StudyFactory()
    owners = [study.owner, member(study, "owner")]
    at_once(*(lambda u=u: teams.remove(Study.objects.get(), u, OPERATOR) for u in owners))
    assert list(roles(study).values()) == ["owner"]
    [link] = teams.invite(study, "reader", OPERATOR)
    at_once(*(lambda n=n: sign_up(Client(), link, f"coder{n}") for n in range(3)))
    assert sorted(roles(study).values()) == ["owner", "reader"]
    assert User.objects.filter(username__startswith="coder").count() == 1


def test_a_guest_spends_nothing_shared_until_admitted():
    study = StudyFactory()
    guest = member(study, "owner")
    client = signed_in(guest)
    with StandIn() as standin:
        run = worked(start(study, connect(standin)))
        new = {"connection": "lab", "arm": run.arm_id, "repeats": 1, "budget": 5, "action": "start"}
        attempts = [
            (url("study-copy", study), {}),
            (url("study-run-control", study, run.pk), {"action": "retry", "budget": 5}),
            (url("study-run-new", study), new),
        ]
        for attempt in attempts:
            response = client.post(*attempt)
            assert response.status_code == 403, attempt
            assert f"rubricate researcher admit {guest}" in words(response)
        assert (Study.objects.count(), Run.objects.count()) == (1, 1)
        assert command("researcher", "admit", guest).exit_code == 0
        assert [client.post(*attempt).status_code for attempt in attempts] == [302] * 3
    assert not User.objects.get(pk=guest.pk).has_perm("recruitment.spend")


def test_a_reader_saves_no_rubric_and_a_guest_is_never_the_first_researcher():
    guest = UserFactory(username="researcher", is_guest=True)
    assert first_researcher().username == "researcher-2"
    study = StudyFactory(owner=first_researcher())
    study.memberships.create(user=guest, role="reader")
    version = study.arms.get().rubric
    for opened in ("", version.saved_at.isoformat()):
        data = {"source": MOODS, "opened": opened}
        assert signed_in(guest).post(f"/rubrics/{version.pk}/", data).status_code == 403
    assert not guest.rubrics.exists()


def test_someone_who_has_left_cannot_change_a_draft_through_their_rubric():
    study = StudyFactory(opened=False, rubrics={"a": MOODS})
    version, edited = study.arms.get().rubric, MOODS.replace("glad", "merry")
    change(study, study.owner, by=member(study, "owner"), action="remove")
    data = {"source": edited, "opened": version.saved_at.isoformat()}
    page = signed_in(study.owner).post(f"/rubrics/{version.pk}/", data, follow=True)
    assert "Saved as a new version" in words(page)
    assert study.arms.get().rubric.source == MOODS


def test_an_adjudicator_breaks_ties_and_sees_votes_only_to_decide():
    study = voted([[1, 0], [1, 1]])
    judge = Researcher(study, member(study, "adjudicator")).open(url("study", study))
    assert "1 item is tied" in judge.text
    assert not judge.main.select("nav.tabs, .stats")
    judge.click("Break 1 tie")
    assert "P001" not in judge.html
    assert not judge.main.select(".votes")
    assert "No tie is left" in judge.answer(toxic="yes").text
    assert "No tie is waiting" in judge.click("Back to the vote").text
    assert study.label_sets().get(kind="tie_break").labels.get().values["toxic"] == 1


def test_commands_manage_a_team(client):
    study = StudyFactory()
    links = command("team", "invite", study.slug, "annotator", "--count", 2).stdout.split()
    assert len(set(links)) == 2
    sign_up(client, links[1], "coder")
    command("team", "set", study.slug, "coder", "reader")
    listed = json.loads(command("team", "list", study.slug, "--json").stdout)
    assert listed[1] == {"name": "coder", "role": "reader"}
    assert "at most 200" in command("team", "invite", study.slug, "reader", "--count", 200).stderr
    paid = StudyFactory(recruitment="prolific")
    assert "Only people from Prolific" in command("team", "invite", paid.slug, "annotator").stderr


@pytest.mark.parametrize(
    "sent", [{"action": "save"}, {"action": "decide", "value": "1"}, {"action": "undo"}]
)
def test_an_adjudicator_learns_nothing_of_an_item_that_was_never_tied(sent):
    study = voted([[1, 0], [1, 1], [0, 0]])
    judge = Researcher(study, member(study, "adjudicator")).open(url("study", study))
    queue, pages = judge.click("Break 1 tie").address, set()
    for item in study.items().order_by("row")[1:]:
        pages.add(judge.send((queue, sent | {"item": item.pk})).text)
        assert item.fields["text"] not in judge.html
    assert len(pages) == 1
