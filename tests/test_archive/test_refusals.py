"""A bad archive gets one clear line, and leaves nothing."""

import json
import random
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.db.models import F

from accounts.models import User
from annotation.models import RubricVersion, Study
from annotation.rubrics import visible_to
from archive import importing, reading, unfinished
from jobs.sweep import sweep
from tabular.errors import InputError
from tests.factories import StudyFactory, UserFactory
from tests.test_archive.helpers import bring, census, edit, members, refusal, repack
from tests.workers import run_jobs


@pytest.fixture
def path(tmp_path):
    StudyFactory()
    return shutil.copyfile(Path(__file__).with_name("format-1-crowd.zip"), tmp_path / "study.zip")


def folders():
    return set(settings.MODELS_ROOT.glob("*"))


def refused(path, *options):
    before = census(), folders()
    message = refusal("archive", "import", path, *options)
    run_jobs()
    assert (census(), folders()) == before
    return message


def without_last_line(path, member):
    return repack(path, {member: b"".join(members(path)[member].splitlines(True)[:-1])})


FAULTS = {
    "not a study archive": lambda p: p.write_text("id,text\n1,Hello\n"),
    "This is not a study": lambda p: repack(p, {"manifest.json": None}),
    "its end is missing": lambda p: p.write_bytes(p.read_bytes()[:-300]),
    "Use `rubricate restore`": lambda p: edit(p, "manifest", format="rubricate-backup"),
    "newer Rubricate (9.0) and has version 2": lambda p: edit(
        p, "manifest", version=2, release="9.0"
    ),
    "has the table rooms": lambda p: edit(p, "manifest", tables={"rooms": 1}),
    "has the column labels.mood": lambda p: edit(p, "labels", mood=1),
    "exactly one study": lambda p: edit(p, "manifest", tables={}),
    "tables/calls.jsonl is missing": lambda p: repack(p, {"tables/calls.jsonl": None}),
    "has 69 of its 70 rows": lambda p: without_last_line(p, "tables/items.jsonl"),
    "line 70 of tables/items.jsonl, task:": lambda p: edit(p, "items", task="3"),
    "out of order": lambda p: edit(p, "items", id=1),
    "status: Input should be": lambda p: edit(p, "labels", status="best"),
    "the database refuses a row": lambda p: edit(p, "quotas", taken=99),
    "another number of items": lambda p: edit(p, "dataset", n_items=10**6),
    "not its study's": lambda p: edit(p, "study", dataset=None),
    "tables/rubrics.jsonl": lambda p: edit(p, "rubrics", source="name: [broken"),
    "labels_per_item": lambda p: edit(p, "study", labels_per_item=0),
    "wrong form": lambda p: edit(p, "runs", options={"colour": 1}),
    "item names a row that": lambda p: edit(p, "labels", item=71),
    "study names a row that": lambda p: edit(p, "team", study=2),
    "arm names a row that": lambda p: edit(p, "label_sets", arm=3),
    "is no id of Prolific's": lambda p: edit(p, "prolific_submissions", remote_id="../users/me"),
    "trained_models.folder_name": lambda p: edit(p, "trained_models", folder_name=".."),
    "a file named": lambda p: repack(p, {"models/trained_models/1/../../x.json": "{}"}),
    "no part of a trained model": lambda p: repack(p, {"models/trained_models/1/a.pkl": ""}),
    "'tokenizer_config.json' is no part": lambda p: repack(
        p, {"models/trained_models/1/tokenizer_config.json": '{"vocab": "elsewhere.txt"}'}
    ),
    "the same name": lambda p: repack(
        p, {"models/trained_models/1/a.json": "", "models/trained_models/1/a.json/b.json": ""}
    ),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named_and_leaves_nothing(path, words):
    FAULTS[words](path)
    assert words in refused(path)


def test_a_changed_byte_is_refused_or_changes_no_content(path):
    sound, content, rng = path.read_bytes(), members(path), random.Random(1)
    places = [*rng.sample(range(len(sound)), 100), *range(len(sound) - 200, len(sound))]
    refusals = 0
    for place in places:
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 0xFF]) + sound[place + 1 :])
        try:
            with reading.open_archive(path, 2**30) as archive:
                importing.container.verify(archive.bundle)
        except InputError:
            refusals += 1
        else:
            assert members(path) == content, place
    assert refusals > 100


def test_sizes_are_limited(path, monkeypatch):
    with pytest.raises(InputError, match="unpacks to"):
        importing.import_study(path, UserFactory(), importing.Choices(), 1000)
    monkeypatch.setattr(reading, "LINE_BYTES", 100)
    assert "it is larger than" in refused(path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(9, 9, 0))
    assert "Make room first" in refused(path)


def test_a_name_that_is_taken_is_refused(path):
    owner = bring(path).owner
    assert "already have a study named" in refused(path, "--owner", owner)
    assert bring(path, "--name", "Second", owner=owner).slug == "second"


def test_a_column_that_an_older_archive_lacks_takes_its_default(path):
    [row] = map(json.loads, members(path)["tables/study.jsonl"].splitlines())
    del row["care"], row["is_dry_run"]
    study = bring(repack(path, {"tables/study.jsonl": json.dumps(row)}))
    assert (study.care, study.is_dry_run) == ({}, False)


def test_nothing_shows_until_the_end_and_a_killed_import_is_swept_up(path, monkeypatch):
    owner, before = UserFactory(), (census(), folders())

    def visible():
        accounts = User.objects.filter(is_active=True).count()
        return Study.objects.live().count(), visible_to(owner).count(), accounts

    def die(imported):
        raise SystemExit

    seen = {visible()}
    with monkeypatch.context() as killed, pytest.raises(SystemExit):  # noqa: PT012
        killed.setattr(unfinished, "discard", lambda mark: None)
        choices = importing.Choices(move=True)
        importing.import_study(path, owner, choices, 2**30, lambda *_: seen.add(visible()), die)
    assert seen == {visible()}
    sweep()
    run_jobs()
    assert RubricVersion.objects.count() == 2  # it could still be at work
    User.objects.update(last_login=F("last_login") - timedelta(hours=2))
    sweep()
    run_jobs()
    assert (census(), folders()) == before
