"""Things break while 50 annotators work. Each test ends by comparing what they were told was saved
with what the database holds."""

import signal
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser import DESKTOP, PHONE
from tests.test_stack.crowd import TEXT, Crowd, Researcher, create_study, write_items
from tests.test_stack.stack import eventually

ACTIVE = "SELECT count(*) FROM jobs_job WHERE state IN ('queued', 'running')"
LABELS = "SELECT count(*) FROM annotation_label"
IMPORT = """
from django.core.files import File
from annotation import studies, studyfile, uploads
with open("more.csv", "rb") as file:
    upload = uploads.receive(studies.find_study("{name}"), File(file))
uploads.start_import(upload, studyfile.ImportSpec(items=dict(file="more.csv")))
"""


@contextmanager
def crowd_at(site, name):
    crowd = Crowd(site, name)
    with crowd.at_work():
        yield crowd
        crowd.each_saves()
    n_labels = crowd.check_stored()

    # Only a worker removes a deleted study's rows.
    n_before = site.sql(LABELS)[0][0]
    Researcher(site).delete(name)
    eventually(lambda: site.sql(LABELS) == [(n_before - n_labels,)])
    eventually(lambda: site.sql(ACTIVE) == [(0,)])
    assert site.sql("SELECT kind, message FROM jobs_job WHERE state = 'failed'") == []
    for log in site.logs().values():
        assert TEXT not in log
        assert crowd.entry_path.split("/")[2] not in log
    print(f"{name}: {n_labels} labels acknowledged, and each stored once")


@contextmanager
def import_under_way(stack, name):
    """A worker is in the middle of a step, where it waits for a lock that is held in here."""
    create_study(stack, name, items=1)
    write_items(stack.folder / "more.csv", 300)
    with stack.connect() as database:
        database.execute("LOCK annotation_item IN SHARE MODE")
        stack.run("django-admin", "shell", "--command", IMPORT.format(name=name))
        waiting = "SELECT 1 FROM pg_locks WHERE relation = 'annotation_item'::regclass"
        eventually(lambda: stack.sql(f"{waiting} AND NOT granted"))
        yield
        database.close()


def check_imported(stack, name):
    dataset = f"SELECT dataset_id FROM annotation_study WHERE slug = '{name}'"
    assert stack.sql(f"SELECT count(*) FROM annotation_item WHERE dataset_id = ({dataset})") == [
        (300,)
    ]


@contextmanager
def people_in_browsers(browser, stack, name):
    """One with JavaScript and one without, each about to save an answer."""
    entry_path = create_study(stack, name, "--open", items=10)["entry_path"]
    options = {"base_url": stack.url, "ignore_https_errors": True}
    with (
        browser.new_context(**options, **DESKTOP) as with_script,
        browser.new_context(**options, **PHONE, java_script_enabled=False) as without,
    ):
        pages = [with_script.new_page(), without.new_page()]
        for page in pages:
            page.set_default_timeout(60_000)
            page.goto(entry_path)
            for action in ("agree", "begin"):
                page.click(f"button[value={action}]")
            page.check("input[name='0-toxic'][value=yes]")
        yield pages
        for page in pages:
            sees(page, "1 of 10 done")
    assert [row["toxic"] for row in stack.exported(name)] == ["yes", "yes"]


def sees(page, words, screenshot=None):
    expect(page.get_by_text(words).first).to_be_visible(timeout=60_000)
    if screenshot:
        page.screenshot(path=screenshot)


def test_the_web_server_and_the_workers_are_killed(stack, browser):
    with crowd_at(stack, "killed") as crowd:
        with import_under_way(stack, "cut-off"):
            stack.stop("worker")
        crowd.each_saves()
        stack.start("worker")

        with people_in_browsers(browser, stack, "proxy-only") as (with_script, without):
            with stack.without("web"):
                for page in (with_script, without):
                    page.click("button[value=save]")
                sees(with_script, "Not saved yet", stack.folder / "proxy-script.png")
                sees(without, "then reload this page", stack.folder / "proxy-plain.png")
                crowd.each_is_turned_back()
            without.reload()
    check_imported(stack, "cut-off")


def test_redis_goes_silent_and_then_restarts(stack):
    researcher, [redis] = Researcher(stack), stack.containers["redis"]
    for name in ("silent", "down"):
        create_study(stack, name, items=1)
    with crowd_at(stack, "no-redis") as crowd:

        def all_goes_on(name):
            researcher.delete(name)  # the page starts a job, and must come back without Redis
            crowd.each_saves()

        redis.send(signal.SIGSTOP)
        all_goes_on("silent")
        with stack.without("redis"):
            all_goes_on("down")
            assert stack.sql(f"{ACTIVE} AND kind = 'purge_study'") == [(2,)]
        assert not crowd.turned_back
    for name in ("worker", "models", "scheduler"):
        eventually(lambda name=name: stack.healthy(name))


def test_postgresql_crashes(stack, browser):
    with (
        crowd_at(stack, "no-database") as crowd,
        people_in_browsers(browser, stack, "app-only") as (with_script, without),
    ):
        with import_under_way(stack, "interrupted"):
            stack.stop("postgres", signal.SIGQUIT)  # no checkpoint: it recovers from its log
        try:
            for page in (with_script, without):
                page.click("button[value=save]")
            sees(with_script, "Not saved yet")
            sees(without, "Not saved yet", stack.folder / "database-plain.png")
            crowd.each_is_turned_back()
            assert not stack.healthy("web")
        finally:
            stack.start("postgres")
        without.get_by_role("button", name="Try again").click()
    check_imported(stack, "interrupted")
    assert "The database is away" in stack.logs()["web-0"]


def test_the_disk_of_postgresql_fills_up(stack):
    with crowd_at(stack, "no-room") as crowd, stack.disk.full():
        crowd.each_is_turned_back()
    assert "The disk is full" in stack.logs()["web-0"]


def test_on_sqlite_the_disk_fills_up_and_then_everything_is_killed(laptop):
    with crowd_at(laptop, "laptop") as crowd:
        with laptop.disk.full():
            crowd.each_is_turned_back()
        crowd.each_saves()
        laptop.server.stop()
        crowd.each_is_turned_back()
        laptop.server.start()
    assert "The disk is full" in laptop.logs()["serve"]
