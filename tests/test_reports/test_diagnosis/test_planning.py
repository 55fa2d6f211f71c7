import pytest
from django.urls import reverse

from agreement.power import Design, power
from annotation.models import Study
from reports.diagnosis import planning
from tests.factories import StudyFactory, texts
from tests.test_reports.helpers import Reader, two_raters
from tests.test_reports.test_diagnosis.helpers import answer

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _few_studies(monkeypatch):
    monkeypatch.setattr("agreement.power.MOST_STUDIES", 200)
    monkeypatch.setattr(planning, "MOST", 200)


def form(reader):
    return {field["name"]: field["value"] for field in reader.page.select(".controls input")}


def test_a_draft_leads_to_its_plan_which_follows_its_targets():
    study = StudyFactory(opened=False, rows=texts(100), labels_per_item=4, tasks_per_participant=25)
    reader = Reader(study, "power").recompute()
    assert reader.path in reader.client.get(reverse("study", args=[study.slug])).text
    assert (
        form(reader).items() >= {"annotators": "16", "items": "100", "labels_per_item": "4"}.items()
    )
    expected = power(Design(16, 100, 4))
    assert f"the chance is {expected.power:.0%} that the study detects" in reader.text(".lead")
    # 800 labels of 20 seconds and 32 starts of 3 minutes, at 12 an hour and a fee of 33%.
    assert "It costs 96.47." in reader.text(".lead")
    assert list(reader.table("#power")) == ["4", "5", "10", "16 this plan", "20", "32", "40", "80"]
    assert b"simulated studies" in reader.file("power-plot.svg")

    Study.objects.filter(pk=study.pk).update(labels_per_item=5)
    assert "Out of date" in reader.look().text(".freshness")


def test_a_pilot_gives_the_guesses_and_the_time():
    first, second = ([{"toxic": v} for v in labels] for labels in two_raters(17, 9, 9, 65))
    study = answer(StudyFactory(rows=texts(100)), {"a": first, "b": second})
    found = form(Reader(study, "power").recompute())
    assert (found["accuracy"], found["prevalence"], found["seconds"]) == ("90", "20", "8.0")


def test_a_plan_too_large_to_simulate_is_paid_for_in_full(monkeypatch):
    monkeypatch.setattr(planning, "MOST_LABELS", 300)
    plan = {"items": 1000, "seconds": 6, "minutes_to_start": 0, "fee": 0}
    reader = Reader(StudyFactory(), "power").recompute(**plan)
    assert "simulated on 100 items" in reader.text(".notice")
    assert reader.download()["cost"].items() >= {"n_labels": 6000, "total": 120}.items()


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"annotators": 2, "labels_per_item": 2}, "gives no general verdict"),
        ({"effect": 0}, "reports a difference where there is none"),
        ({"annotators": 2}, "An arm needs as many annotators as an item has labels"),
        ({"accuracy": 95}, "Accuracy plus the effect has to be from 50 to 100."),
        ({"items": "1.5"}, "Items has to be a whole number from 10 to"),
    ],
)
def test_an_odd_plan_gets_a_plain_answer(query, words):
    reader = Reader(StudyFactory(), "power").recompute(**query)
    assert words in reader.text(".lead, .bad")
    assert len(form(reader)) == 11


def test_a_simulation_never_promises_certainty():
    reader = Reader(StudyFactory(), "power").recompute(items=60, accuracy=60, effect=35, spread=0)
    assert "the chance is over 99% that" in reader.text(".lead")
