"""A study comes out of an archive as it went in."""

import json
import stat
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from accounts import tokens
from accounts.models import User
from annotation.models import Assignment, Label, Membership, Participant, Quota, Study
from archive import exporting, reading
from archive.ids import IdMap
from archive.tables import LEFT_OUT, TABLES
from benchmarks.installation import Installation
from recruitment.models import Webhook
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.prolific_standin import TOKEN
from tests.test_archive.helpers import (
    bring,
    crowd_study,
    export,
    members,
    ok,
    refusal,
    results,
    rows_in,
    thread_study,
)
from training.models import TrainedModel

HERE = Path(__file__).parent
# What an import changes on purpose. A vouched one changes nothing else.
CHANGED = {
    "study": {"name", "slug"},
    "participants": {"key"},
    "runs": {"lanes"},
}


def content(path):
    found = {name: data for name, data in members(path).items() if name.startswith("models/")}
    for table in TABLES:
        skipped = CHANGED.get(table.name, ())
        rows = rows_in(path, table.name)
        found[table.name] = [{k: v for k, v in row.items() if k not in skipped} for row in rows]
    log = found["prolific_log"]
    found["prolific_log"] = [row for row in log if "from the archive" not in row["what"]]
    return found


def test_every_model_and_field_is_carried_or_left_out_for_a_reason():
    carried = {table.model: table for table in TABLES}
    unlisted = []
    for model in apps.get_models():
        meta = model._meta
        if table := carried.get(model):
            names = {field.name for field in (*meta.concrete_fields, *meta.many_to_many)} - {"id"}
            listed = [*table.fields, *(name for name, why in table.left_out.items() if why)]
            unlisted += [f"{meta.label}.{name}" for name in names.symmetric_difference(listed)]
            assert {target for _, target in table.references()} <= carried.keys()
        elif not (LEFT_OUT.get(meta.label) or LEFT_OUT.get(meta.app_label)):
            unlisted.append(meta.label)
    assert not unlisted, "Name these in archive/tables.py"


@pytest.mark.usefixtures("token")
def test_a_study_goes_to_another_installation_and_back(prolific, standin, tmp_path):
    """The other one has SQLite. Where this one has PostgreSQL, that is both directions."""
    StudyFactory()  # so that no id is the same there
    crowd, threads = crowd_study(prolific, standin, tmp_path), thread_study()
    password = "pbkdf2_sha256$a-hash"
    User.objects.update(password=password, email="someone@example.org")
    secrets = [password, "example.org", TOKEN, tokens.issue(crowd.owner, "script")]
    secrets += [Webhook.objects.get().secret, *Participant.objects.values_list("key", flat=True)]
    first = export(crowd, tmp_path / "first.zip")
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    everything = b"".join(members(first).values()).decode()
    assert [secret for secret in (*secrets, crowd.token) if secret in everything] == []
    before = results(ok, crowd.slug, tmp_path)
    assert len(before["labels"]) > 100

    there = Installation(tmp_path, DATABASE_URL="", PROLIFIC_TOKEN="")
    there.run("researcher", "add", "first-owner")
    there.run("archive", "import", "first.zip", "--move")
    assert results(there.run, crowd.slug, tmp_path) == before
    there.run("archive", "export", crowd.slug, "--output", "second.zip")
    assert content(tmp_path / "second.zip") == content(first)

    back = bring(tmp_path / "second.zip", "--move", "--name", "Back", owner=crowd.owner)
    assert content(export(back, tmp_path / "third.zip")) == content(first)
    after = results(ok, back.slug, tmp_path)
    assert [after[table] for table in ("items", "labels", "gold")] == [
        before[table] for table in ("items", "labels", "gold")
    ]
    original, copy = TrainedModel.objects.all()
    assert copy.has_weights
    assert copy.folder != original.folder

    scored = export(threads, tmp_path / "threads.zip")
    again = bring(scored, "--move", "--name", "Again", owner=threads.owner)
    assert content(export(again, tmp_path / "again.zip")) == content(scored)
    empty = [t.name for t in TABLES if not rows_in(first, t.name) + rows_in(scored, t.name)]
    assert not empty, "Give these tables a row in tests/test_archive/helpers.py"


def test_the_first_archives_still_open(tmp_path):
    """People keep such files for years. Never make these again: add others beside them."""
    crowd, threads = (bring(HERE / f"format-1-{name}.zip") for name in ("crowd", "threads"))
    found = results(ok, crowd.slug, tmp_path)
    kept = json.loads((HERE / "format-1-gold.json").read_text())
    assert all(old.items() <= new.items() for old, new in zip(kept, found["gold"], strict=False))
    assert len(found["items"]) == 70
    assert len(found["gold"]) >= 10
    for study, pages in {
        crowd: ["", "items/", "participants/", "prolific/", "models/", "gold/", "team/"],
        threads: ["", "reports/", "settings/"],
    }.items():
        client = Client()
        client.force_login(study.owner)
        for page in pages:
            address = reverse("study", args=[study.slug]) + page
            assert client.get(address, follow=True).status_code == 200
    assert crowd.trained_models.get().has_weights
    assert threads.scorers.get().scores.count() == 6


def test_a_running_study_goes_on_under_its_old_link(tmp_path):
    study = StudyFactory(rows=texts(6), labels_per_item=2, repeats=1)
    Person(study).start().work()
    midway = Person(study).start()
    midway.answer(toxic="yes").answer(toxic="no")
    page, link = midway.texts, f"https://old.example{study.entry_path}"
    path = export(study, tmp_path / "study.zip")
    assert "has that link already" in refusal("archive", "import", path, "--link", link, "--name=x")
    Study.objects.update(token="gone", state="deleted")

    moved = bring(path, "--link", link)
    assert (moved.state, moved.entry_path) == ("open", link.removeprefix("https://old.example"))
    assert midway.open().texts == page
    midway.work()
    assert Participant.objects.filter(arm__study=moved).count() == 2
    assert moved.counted_labels(moved.arms.get().label_set).count() == 12
    assert set(Quota.objects.filter(arm__study=moved).values_list("taken", flat=True)) == {2}


def test_the_digest_of_a_key_lets_nobody_in(tmp_path):
    study = StudyFactory()
    Person(study).start()
    moved = bring(path := export(study, tmp_path / "study.zip"))
    assert "new link" in moved.notes
    [row] = rows_in(path, "participants")
    for token in (study.token, moved.token):
        address = reverse("annotate:resume", args=[token, row["key"]])
        assert Client().get(address).status_code == 404


def test_an_export_sees_one_moment_and_holds_up_nobody(tmp_path, monkeypatch):
    study = StudyFactory(rows=texts(30))
    person = Person(study).start().answer(toxic="no")
    monkeypatch.setattr(exporting, "PROGRESS_EVERY", 1)
    with (path := tmp_path / "study.zip").open("wb") as file:
        exporting.export_study(study, file, lambda done, total: person.answer(toxic="no"))
    assert Label.objects.count() > 5
    copy = bring(path)
    assert Label.objects.filter(label_set__study=copy).count() == 1
    assert Assignment.objects.filter(arm__study=copy, state="done").count() == 1


def test_the_import_writes_short_transactions(tmp_path, monkeypatch):
    path = export(StudyFactory(rows=texts(35)), tmp_path / "study.zip")
    monkeypatch.setattr(reading, "BATCH_ROWS", 10)
    sizes = []

    def watch(execute, sql, params, many, context):
        if many and "annotation_item" in sql:
            assert not connection.savepoint_ids
            sizes.append(len(params))
        return execute(sql, params, many, context)

    with connection.execute_wrapper(watch):
        keys = bring(path).items().order_by("pk").values_list("key", flat=True)
    assert sizes == [10, 10, 10, 5]
    assert list(keys) == [row["key"] for row in rows_in(path, "items")]


def test_a_name_in_an_archive_gives_nobody_a_right_unless_the_operator_vouches(tmp_path):
    study = StudyFactory(owner=UserFactory(username="ada"))
    Membership.objects.create(study=study, user=UserFactory(username="ben"), role="reader")
    path = export(study, tmp_path / "study.zip")

    def team(study):
        return set(study.memberships.values_list("user__username", "role", "user__is_active"))

    plain = bring(path, owner=UserFactory(username="cy"))
    assert team(plain) == {
        ("cy", "owner", True),
        ("ada@archive", "owner", False),
        ("ben@archive", "reader", False),
    }
    assert "need an invitation to go on: ada, ben." in plain.notes
    User.objects.filter(username="ben").update(username="gone")
    moved = bring(path, "--move", "--name", "Moved", owner=study.owner)
    assert team(moved) == {("ada", "owner", True), ("ben", "reader", True)}
    assert not User.objects.get(username="ben").has_usable_password()


def test_a_rubric_keeps_its_number_where_the_importer_has_another_of_that_name(tmp_path):
    rubric = "name: own\nquestions: [{name: toxic, type: choice, options: [%s, b]}]\n"
    theirs, mine = (StudyFactory(rubrics={"a": rubric % option}) for option in "xy")
    copy = bring(export(theirs, tmp_path / "study.zip"), owner=mine.owner)
    version = copy.arms.get().rubric
    assert (str(version), version.source) == ("own v1", rubric % "x")
    assert list(mine.owner.rubrics.values_list("source", flat=True)) == [rubric % "y"]


def test_a_draft_without_items_travels_too(tmp_path):
    study = StudyFactory(opened=False)
    Study.objects.update(dataset=None)
    copy = bring(export(study, tmp_path / "study.zip"))
    assert (copy.state, copy.dataset, copy.arms.count()) == ("draft", None, 1)


@given(st.dictionaries(st.integers(1, 40), st.integers(1, 40)))
def test_runs_of_ids_act_as_a_dict(pairs):
    ids = IdMap()
    for old in sorted(pairs):
        ids.add(old, pairs[old])
    assert [ids.get(old) for old in range(-1, 43)] == [pairs.get(old) for old in range(-1, 43)]
