import pandas as pd
from playwright.sync_api import expect

from tests.browser import PHONE
from tests.factories import StudyFactory
from tests.people import Person
from tests.test_gold.helpers import voted_on_moods
from tests.workers import run_jobs


def test_a_two_two_tie_from_the_votes_to_the_exported_gold_set(new_page):
    study = StudyFactory(
        rows=[{"id": "007", "text": "Get lost, you clown."}],
        rubrics={"a": "toxicity-criteria"},
        labels_per_item=4,
    )
    for direction in ("internal", "external") * 2:
        Person(study).start().answer(direction=direction, aggression=["noun_phrase"])
    page = new_page(study.owner)
    page.goto(f"/studies/{study.slug}/gold/")
    page.get_by_role("link", name="Break 1 tie").click()
    page.wait_for_load_state()
    page.keyboard.type("2q")
    expect(page.locator(".live dd")).to_have_text(["1", "Mild", "Yes"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Go on to seal").click()
    page.get_by_label("How were the raters screened?").fill("Colleagues.")
    page.get_by_role("button", name="Seal").click()
    expect(page.get_by_role("heading", name="Sealing a gold set")).to_be_visible()
    run_jobs()
    expect(page.locator(".datasheet")).to_contain_text("1 was settled by one more label")

    page.get_by_role("link", name="Export").click()
    page.locator("#gold-format").select_option("xlsx")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download gold").click()
    assert download.value.suggested_filename == f"{study.slug}-gold-1.xlsx"
    [row] = pd.read_excel(download.value.path(), engine="openpyxl", dtype=object).itertuples()
    assert (row.item, row.label, row.status) == ("007", 1, "tie_break")
    assert row.votes == '{"0": 2, "1": 2}'


def test_a_decision_on_a_phone(new_page):
    study = voted_on_moods(["sad sad glad glad"])
    page = new_page(study.owner, **PHONE)
    page.goto(f"/studies/{study.slug}/gold/")
    page.get_by_role("link", name="Break 1 tie").click()
    page.get_by_label("Calm").check()
    page.get_by_role("button", name="Save and continue").click()
    page.get_by_label("Glad 2 votes").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("button", name="Decide").click()
    expect(page.get_by_role("heading", name="No tie is left")).to_be_visible()
