import json

import pytest

from accounts import tokens
from annotation.models import LogEntry, Study
from tests.factories import StudyFactory, UserFactory
from tests.people import Person
from tests.test_gold.helpers import Researcher, command, voted
from tests.test_recruitment.helpers import make_study
from tests.test_teams.helpers import main_of, member, signed_in, url
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db


def entries():
    return [(each.who, each.via, each.deed) for each in LogEntry.objects.reverse()]


def shown(user, **query):
    rows = main_of(signed_in(user).get("/log/", query)).select("#log tbody tr")
    return [[" ".join(cell.text.split()) for cell in row.select("td")[1:]] for row in rows]


def test_exports_and_seals_by_page_and_command(tmp_path):
    study = voted([[1, 1, 0]], owner=UserFactory(username="lead"))
    reader = signed_in(member(study, "reader", username="reviewer"))
    b"".join(reader.get(url("study-export-file", study, "labels"), {"all": "", "arm": "plain"}))
    reader.get(url("study-export-file", study, "labels"), {"format": "pdf"})
    reader.get(f"/studies/{study.slug}/reports/agreement/figures.json")
    Researcher(study).open().press("Seal")
    run_jobs()
    command("gold", "seal", study.slug, "--note", "Screened.")
    command("export", study.slug, "items", "--output", tmp_path / "items.jsonl")
    assert entries() == [
        ("reviewer", "page", "exported all-labels as csv (arm plain, all)"),
        ("reviewer", "page", "exported the figures of the report “agreement”"),
        ("lead", "page", "sealed gold set 1, from “plain”"),
        ("", "command", "sealed gold set 2, from “plain”"),
        ("", "command", "exported items as jsonl"),
    ]


def test_what_a_token_does_is_logged_under_its_user(client):
    study = voted([[1, 1, 0]], owner=UserFactory(username="lead"))
    pk, root = Person(study).start().participant.pk, f"/api/studies/{study.slug}/"
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.issue(study.owner, 'script')}"
    client.get(f"{root}labels/")
    client.post(f"{root}participants/{pk}/exclude/", {}, "application/json")
    client.post(f"{root}gold-sets/", {}, "application/json")
    run_jobs()
    client.delete(root)
    done = LogEntry.objects.reverse().values_list("who", "via", "action")
    assert list(done) == [("lead", "api", each) for each in ("export", "exclude", "seal", "delete")]


def test_paging_through_a_table_is_logged_once(client):
    study = StudyFactory()
    client.force_login(study.owner)
    for table in ("items", "labels", "participants") * 2:
        client.get(f"/api/studies/{study.slug}/{table}/")
    assert [deed.split()[1] for _, _, deed in entries()] == ["items,", "labels,", "participants,"]


def test_the_key_file_and_imported_labels(tmp_path):
    study = make_study(owner=UserFactory(username="lead"))
    signed_in(study.owner).post(url("prolific-key", study))
    command("prolific", "key", study.slug, "--output", tmp_path / "key.csv")
    (tmp_path / "old.csv").write_text("item,rater,toxic\nt0,a,yes\n")
    command("labels", "import", study.slug, tmp_path / "old.csv")
    command("labels", "remove", study.slug, "old")
    assert entries() == [
        ("lead", "page", "exported the key file of Prolific ids"),
        ("", "command", "exported the key file of Prolific ids"),
        ("", "command", "deleted the imported labels “old”"),
    ]


def test_it_outlives_the_study_for_its_owners_and_the_operator():
    study = StudyFactory(name="<b>Pilot</b>", owner=UserFactory(username="lead"))
    second, helper = member(study, "owner"), member(study, "researcher", username="helper")
    pk = Person(study).start().participant.pk
    for name in ("study-exclude", "study-exclude", "study-restore"):
        signed_in(helper).post(url(name, study, pk), {"reason": "Wrote their phone number"})
    signed_in(study.owner).post(url("study-erase", study, pk), {"sure": "on"})
    signed_in(study.owner).post(url("study-delete", study), {"name": study.name})
    run_jobs()
    assert not Study.objects.exists()
    name = "<b>Pilot</b> (deleted)"
    expected = [
        ["lead by page", name, "Deleted the study"],
        ["lead by page", name, "Deleted participant P001, with all of their answers"],
        ["helper by page", name, "Restored participant P001"],
        ["helper by page", name, "Excluded participant P001"],
    ]
    assert shown(second) == shown(UserFactory(is_superuser=True)) == expected
    assert shown(second, action="exclude") == expected[-1:]
    assert shown(helper) == shown(UserFactory()) == []
    assert json.loads(command("log", "--json").stdout)[-1]["what"] == "the study"


def test_a_copy_takes_the_items_out_of_the_owner_s_sight():
    study = StudyFactory(name="Pilot")
    helper = member(study, "researcher", username="helper", is_guest=False)
    signed_in(helper).post(url("study-copy", study))
    assert shown(study.owner) == [
        ["helper by page", "Pilot", "Exported items to the new study “Pilot (copy)”"]
    ]
