from playwright.sync_api import expect

from annotation.models import Participant, Study
from tests.factories import UserFactory
from tests.people import Person
from tests.test_setup.researcher import imported_values
from tests.workers import run_jobs

ITEMS = b"post_id,tweet,class\n007,What a day,0\n008,Go away now,2\n"


def test_from_a_file_to_a_full_study(new_page):
    page = new_page(UserFactory(), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Create a study").click()
    page.get_by_label("Name of the study").fill("Tweets")
    page.locator("[name=arm1-rubric]").select_option("toxicity-plain")
    page.get_by_role("button", name="Create, and add items").click()
    upload = {"name": "tweets.csv", "mimeType": "text/csv", "buffer": ITEMS}
    page.get_by_label("File of items").set_input_files(upload)
    page.get_by_role("button", name="Upload").click()

    for column, sample in [("post_id", "007"), ("tweet", "What a day")]:
        page.get_by_label("Column for “text”").select_option(column)
        expect(page.locator(".sample")).to_have_text(sample)
    page.get_by_label("Add a column of labels").select_option("class")
    page.get_by_label("“0” means").select_option(label="Yes")
    page.get_by_label("“2” means").select_option(label="No")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    page.get_by_role("link", name="Next: try it and open it").click()
    study = Study.objects.get()
    assert imported_values(study) == {"007": {"toxic": 1}, "008": {"toxic": 0}}

    page.get_by_role("link", name="Try it").click()
    page.locator("main form button").first.click()
    expect(page.get_by_role("heading", name="Guidelines")).to_be_visible()
    assert not Participant.objects.exists()
    page.goto("/studies/tweets/settings/")
    page.get_by_label("Labels per item").fill("1")
    page.get_by_role("button", name="Save the settings").click()
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Open to annotators").click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").endswith(study.entry_path)

    person = Person(study).start().answer(toxic="no")
    expect(page.get_by_text("1 of 2 answers")).to_be_visible(timeout=15_000)
    person.work()
    page.get_by_role("button", name="Close the study").click()
    expect(page.get_by_text("This study is closed.")).to_be_visible()
