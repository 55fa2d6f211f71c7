import json

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import RubricVersion
from tests.browser import PHONE
from tests.test_reports.helpers import command
from tests.test_reports.test_diagnosis.helpers import toxicity_study


@pytest.mark.parametrize("options", [PHONE, {"java_script_enabled": False}])
def test_from_a_split_to_the_next_version(new_page, options):
    study = toxicity_study()
    page = new_page(study.owner, **options)
    page.goto(reverse("study-report", args=[study.slug, "criteria"]))
    page.locator("#causes tr", has_text="Direction").get_by_role("link").first.click()
    card = page.locator(".contested")
    card.get_by_label("Answers of").select_option(label="bo")
    card.get_by_label("Explanation").fill("It is about the speaker.")
    card.get_by_role("button", name="Add as an example").click()
    expect(page.get_by_text("is a worked example in toxicity-criteria v2")).to_be_visible()

    page.goto(reverse("study-report", args=[study.slug, "what-if"]))
    page.get_by_label("“None” up to").fill("0.5")
    page.get_by_label("Noun phrase").fill("0.5")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".lead")).to_contain_text("changes in 4 labels")
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_text("Saved as toxicity-criteria v3")).to_be_visible()
    third = RubricVersion.objects.get(number=3).parsed
    assert third.examples[-1].explanation == "It is about the speaker."
    assert third.derived[1].bands[0].up_to == 0.5


def test_the_command_prints_each_page(db, monkeypatch):
    monkeypatch.setattr("agreement.power.MOST_STUDIES", 200)
    monkeypatch.setattr("reports.diagnosis.planning.MOST", 200)
    report = ("report", toxicity_study().slug, "--page")
    assert "“Noun phrase” causes" in command(*report, "criteria", "--set", "criteria").output
    what_if = command(*report, "what-if", "--choose", "aggression.noun_phrase=0").output
    assert "Exploratory." in what_if
    assert "changes in 4 labels" in what_if
    wrong = command(*report, "what-if", "--choose", "aggression.nounphrase=0")
    assert wrong.exit_code
    assert "aggression.noun_phrase" in wrong.output
    plan = command(*report, "power", "--choose", "items=50", "--json")
    assert json.loads(plan.stdout)["cost"]["n_labels"] == 300
