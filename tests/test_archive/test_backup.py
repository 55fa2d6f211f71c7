"""`rubricate backup` and `restore` as an operator runs them, on the database that is set."""

import json
import os
import shutil
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks.installation import Annotator, Installation
from tests.test_archive.helpers import command, edit, members, repack, rows_in
from tests.test_commands.test_serve import STUDY, eventually

CROWD = str(Path(__file__).with_name("format-1-crowd.zip"))
ON_POSTGRESQL = bool(os.environ.get("DATABASE_URL"))


@pytest.fixture(autouse=True)
def _committed():
    """These tests leave the suite's own database alone."""


@pytest.fixture
def here(site):
    site.home = site.folder / "home"
    return site


def attempt(site, *arguments, input=b""):
    words = [site.command, *arguments]
    return subprocess.run(
        words, cwd=site.folder, env=site.environment, input=input, capture_output=True
    )


def refusal(site, *arguments, **options):
    done = attempt(site, *arguments, **options)
    assert done.returncode == 1
    assert b"Traceback" not in done.stderr
    return done.stderr.decode()


def inside(site, code):
    """Run Python on its database, with no migration first."""
    start = (
        "import django; django.setup(); from django.db import connection; c = connection.cursor()"
    )
    environment = site.environment | {"DJANGO_SETTINGS_MODULE": "rubricate.settings"}
    words = [sys.executable, "-c", f"{start}\n{code}"]
    return subprocess.check_output(words, env=environment, text=True)


def create_study(site, name):
    rows = "".join(f"{n},Text {n}\n" for n in range(5000))
    (site.folder / "items.csv").write_text(f"id,text\n{rows}")
    (site.folder / "study.yaml").write_text(json.dumps(STUDY | {"name": name}))
    return json.loads(site.run("study", "create", "study.yaml", "--open", "--json"))


def studies(site):
    return [each["study"] for each in json.loads(site.run("study", "list", "--json"))]


def files_of(site):
    kept = (site.home / "secret_key", *site.home.glob("uploads/*"), *site.home.glob("models/*/*"))
    return {str(path.relative_to(site.home)): path.read_bytes() for path in kept}


def test_both_work_while_annotators_save(here):
    entry_path, saved, stop = create_study(here, "tiny")["entry_path"], [], threading.Event()

    def work():
        annotator = Annotator(here.url, entry_path)
        while not stop.wait(0.03):
            text = annotator.text("text")
            annotator.press("save", {"0-toxic": "no"})  # raises on any error page
            saved.append(text)

    with here.serving(), ThreadPoolExecutor() as pool:
        workers = [pool.submit(work) for _ in range(3)]
        try:
            eventually(lambda: len(saved) > 30)
            before = len(saved)
            here.run("backup", "backup.zip")
            during = len(saved)
            eventually(lambda: len(saved) > during + 20)
            here.run("restore", "backup.zip", "--yes")
            after = len(saved)
            eventually(lambda: len(saved) > after + 20)
        finally:
            stop.set()
        assert [worker.exception() for worker in workers] == [None] * 3
    assert during > before
    assert "Traceback" not in (here.folder / "serve.log").read_text()
    [old] = here.home.glob("before-restore-*.zip")
    for path in (here.folder / "backup.zip", old):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600

    def labels():
        """How many there are, once it is sure that every table tells the same story."""
        here.run("archive", "export", "tiny", "--output", "study.zip")
        given, pages, people, quotas = (
            rows_in(here.folder / "study.zip", table)
            for table in ("labels", "assignments", "participants", "quotas")
        )
        assert len(given) == sum(page["state"] == "done" for page in pages)
        assert len(given) == sum(person["tasks_done"] for person in people)
        assert len(pages) == sum(quota["taken"] for quota in quotas)
        return len(given)

    assert before < labels() < len(saved) - 10
    here.run("restore", "backup.zip", "--yes", "--no-keep-old")
    assert before <= labels() <= during + 3


def test_an_older_backup_comes_back_whole_and_spends_nothing(here):
    here.run("archive", "import", CROWD, "--move")
    (here.home / "uploads").mkdir()
    (here.home / "uploads" / "waiting.csv").write_text("id,text\n")
    files, labels = files_of(here), here.exported("simulated-crowd", "labels")
    assert len(files) > 2
    inside(
        here,
        """
c.execute("UPDATE llm_autolabel_run SET state = 'running'")
c.execute("UPDATE recruitment_payout SET state = 'prepared'")
from django.core.management import call_command
call_command("migrate", "recruitment", "0001", verbosity=0)
""",
    )
    backup = attempt(here, "backup", "-").stdout
    (here.folder / "backup.zip").write_bytes(backup)
    manifest = json.loads(members(here.folder / "backup.zip")["manifest.json"])
    assert [name for app, name in manifest["migrations"] if app == "recruitment"] == [
        "0001_initial"
    ]

    shutil.rmtree(here.home)
    create_study(here, "later")
    (here.home / "uploads").mkdir()
    (here.home / "uploads" / "later.csv").write_text("id,text\n")
    (here.home / "notes.txt").write_text("Mine")
    assert "add --yes" in refusal(here, "restore", "-", input=backup)
    said = attempt(here, "restore", "backup.zip", input=b"y\n").stderr.decode()
    assert "Replace every study" in said
    assert "restart it now" in said
    states = inside(
        here,
        """
c.execute("SELECT run.state, payout.state FROM llm_autolabel_run run, recruitment_payout payout,"
          " recruitment_listing WHERE may_be_behind")
print(*c.fetchone())
""",
    )
    assert states.split() == ["paused", "unknown"]
    assert (studies(here), files_of(here)) == (["simulated-crowd"], files)
    assert here.exported("simulated-crowd", "labels") == labels
    assert (here.home / "notes.txt").exists()
    assert stat.S_IMODE((here.home / "secret_key").stat().st_mode) == 0o600


@pytest.mark.django_db
def test_a_restore_that_is_refused_or_fails_leaves_the_present_data(here):
    assert "nothing to back up" in refusal(here, "backup", "sound.zip")
    assert not list(here.folder.glob("*.zip")) + list(here.folder.glob(".*"))
    create_study(here, "first")
    here.run("backup", "sound.zip")
    forget = "DELETE FROM django_migrations WHERE app = 'sessions'"
    inside(here, f'c.execute("{forget}")')
    here.run("backup", "unmigratable.zip")
    here.run("restore", "sound.zip", "--yes", "--no-keep-old")
    create_study(here, "second")
    files, sound = files_of(here), (here.folder / "sound.zip").read_bytes()
    database, middle = members(here.folder / "sound.zip")["database"], len(sound) // 2
    other = "sqlite" if ON_POSTGRESQL else "postgresql"
    faults = {
        "its end is missing": lambda p: p.write_bytes(sound[:middle]),
        "no longer as it was": lambda p: p.write_bytes(
            sound[:middle] + b"x" * 9 + sound[middle + 9 :]
        ),
        "newer Rubricate (99.0.0)": lambda p: edit(p, "manifest", release="99.0.0"),
        "the migration jobs.0099": lambda p: edit(p, "manifest", migrations=[["jobs", "0099"]]),
        "To change databases": lambda p: edit(p, "manifest", engine=other),
        "Use `rubricate archive import`": lambda p: shutil.copyfile(CROWD, p),
        "pg_restore failed" if ON_POSTGRESQL else "SQLite's check": lambda p: repack(
            p, {"database": database[: len(database) // 2]}
        ),
        "could not be migrated": lambda p: shutil.copyfile(p.with_name("unmigratable.zip"), p),
    }
    for number, (words, spoil) in enumerate(faults.items()):
        (path := here.folder / "bad.zip").write_bytes(sound)
        spoil(path)
        if number < 6:  # these stop before any database is touched, so they need no process
            assert words in command("restore", path).stderr
        else:
            assert words in refusal(here, "restore", "bad.zip", "--yes")
    assert "Aborted" in refusal(here, "restore", "sound.zip", input=b"n\n")
    assert (studies(here), files_of(here)) == (["first", "second"], files)
    assert not [*here.home.glob(".staging*"), *here.home.glob("before-restore*")]


def test_a_restore_gives_no_id_out_twice_and_no_password_to_a_command_line(here):
    tools, log = here.folder / "tools", here.folder / "tools.log"
    log.touch()
    if ON_POSTGRESQL:
        url = urlsplit(here.environment["DATABASE_URL"])
        if url.password is None and "PGPASSWORD" not in os.environ:  # then any will do
            url = url._replace(netloc=url.netloc.replace("@", ":a-password@"))
        tools.mkdir()
        for name in ("pg_dump", "pg_restore", "psql"):
            script = f'#!/bin/sh\necho {name} "$@" >> {log}\nexec {shutil.which(name)} "$@"\n'
            (tools / name).write_text(script)
            (tools / name).chmod(0o700)
        here.environment |= {"DATABASE_URL": url.geturl(), "PATH": f"{tools}:{os.environ['PATH']}"}
    create_study(here, "first")
    here.run("backup", "backup.zip")
    create_study(here, "second")
    here.run("restore", "backup.zip", "--yes", "--no-keep-old")
    create_study(here, "third")
    ids = inside(here, "c.execute('SELECT max(id) FROM annotation_study'); print(*c.fetchone())")
    assert int(ids) > 2
    assert len(log.read_text().splitlines()) == 3 * ON_POSTGRESQL
    assert "a-password" not in log.read_text()


def test_a_destroyed_sqlite_file_is_no_obstacle(tmp_path):
    laptop = Installation(tmp_path, DATABASE_URL="")
    create_study(laptop, "first")
    laptop.run("backup", "backup.zip")
    sound = (tmp_path / "backup.zip").read_bytes()
    (tmp_path / "home" / "rubricate.sqlite3").write_bytes(b"garbage" * 1000)
    assert "not a database" in refusal(laptop, "backup", "backup.zip")
    assert (tmp_path / "backup.zip").read_bytes() == sound
    laptop.run("restore", "backup.zip", "--yes")
    assert studies(laptop) == ["first"]
    [kept] = tmp_path.glob("home/before-restore-*/rubricate.sqlite3")
    assert kept.read_bytes().startswith(b"garbage")
