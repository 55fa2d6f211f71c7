"""From a file of threads, through a model and Moderation, to the two axes."""

import json

from playwright.sync_api import expect

from tests.factories import StudyFactory, threads
from tests.test_llm_autolabel.helpers import command, connect
from tests.workers import run_jobs


def walk(new_page, standin, rows):
    study = StudyFactory(rows=rows, rubrics={"arm": "reply-reaction"})
    connect(standin)
    page = new_page(study.owner)
    page.goto(f"/studies/{study.slug}/models/")
    page.get_by_role("link", name="New run").click()
    page.get_by_role("button", name="Start the run").click()
    page.wait_for_url(lambda url: "new" not in url)
    run_jobs()
    page.goto(f"/studies/{study.slug}/reports/")
    page.get_by_role("link", name="Text against reception").click()
    page.get_by_role("link", name="Add a scorer").click()
    page.get_by_role("button", name=f"Score {len(rows)} messages").click()
    expect(page.locator("#scorers")).to_contain_text("Waiting for a worker")
    run_jobs()
    expect(page.locator("#scorers")).to_contain_text(f"{len(rows)} of {len(rows)}", timeout=15_000)
    page.get_by_role("link", name="Text against reception").click()
    expect(page.locator(".lead")).to_contain_text(f"of {len(rows)} messages", timeout=15_000)
    page.locator("#plane img").evaluate("image => image.decode()")
    counts = page.locator("#quadrants tbody a").all_inner_texts()
    assert sum(map(int, counts)) == len(rows)
    return page


def test_from_threads_to_a_thread_on_both_axes(new_page, standin):
    page = walk(new_page, standin, threads(6))
    page.locator("#quadrants tbody a").last.click()
    page.locator("#messages tbody a").first.click()
    expect(page.locator("#replies article")).to_have_count(4)


def test_pics_funny(new_page, standin, real_data):
    folder = real_data / "reddit/pics_funny"
    lines = command("threads", folder / "comments.csv", "--posts", folder / "posts.csv").stdout
    rows = [json.loads(line) for line in lines.split("\n") if line]
    assert len(rows) == 416
    page = walk(new_page, standin, rows)
    page.get_by_role("link", name="PONOS", exact=True).click()
    expect(page.locator("main")).to_contain_text("Top replies only", timeout=15_000)
    assert "funny" in page.locator("#by-community img").get_attribute("alt")
