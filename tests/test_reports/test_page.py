import pytest
from django.test import Client
from playwright.sync_api import expect

from annotation.models import Study
from jobs.models import Job
from jobs.sweep import sweep
from tests.browser import PHONE
from tests.factories import StudyFactory, UserFactory
from tests.test_reports.helpers import Reader, give, model_set
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

BOTH = {"criteria": "toxicity-criteria", "plain": "toxicity-plain"}


@pytest.mark.parametrize(
    ("method", "tail", "for_member"),
    [
        ("get", "", 200),
        ("get", "?shown=x", 200),
        ("get", "figures.json", 200),
        ("post", "recompute/", 302),
    ],
)
def test_only_members_get_in(method, tail, for_member):
    reader = Reader(StudyFactory()).recompute()
    job, client = Job.objects.get(), Client()
    assert "sign-in" in getattr(client, method)(reader.path + tail).url
    client.force_login(UserFactory())
    assert getattr(client, method)(reader.path + tail).status_code == 404
    assert Job.objects.get() == job
    assert getattr(reader.client, method)(reader.path + tail).status_code == for_member


def test_an_empty_page_teaches():
    study = StudyFactory(opened=False)
    Study.objects.update(dataset=None)
    reader = Reader(study).look()
    assert "once two people have labelled the same item" in reader.text(".empty")
    assert reader.text(".empty a") == "Add items"
    assert not Job.objects.exists()
    assert not reader.page.select("[hx-trigger]")
    assert reader.client.get(reader.path + "figures.json").status_code == 302
    assert "has not been computed yet" in reader.look().text(".notice")


def test_a_rubric_with_no_outcome():
    study = StudyFactory(rubrics={"notes": "{name: notes, questions: [{name: n, type: text}]}\n"})
    give(study, "A", [{}])
    assert "Agreement needs an outcome" in Reader(study).recompute().text(".empty")


@pytest.mark.parametrize(
    ("asked", "chosen", "arms"),
    [
        ("", "Toxic", "criteria plain"),
        ("gone", "Toxic", "criteria plain"),
        ("direction", "Direction", "criteria"),
    ],
)
def test_the_outcome_that_the_arms_share_comes_first(asked, chosen, arms):
    study = StudyFactory(rubrics=BOTH)
    give(study, "A", [1])
    reader = Reader(study).recompute(outcome=asked)
    assert reader.text(".chooser [aria-current]") == chosen
    assert reader.text("#arms thead th") == arms


def test_polling_stops_once_nothing_can_change():
    study = StudyFactory()
    reader = Reader(study).recompute()
    poll = reader.page.select_one("#freshness")["hx-get"]
    assert b'id="figures"' not in reader.client.get(poll).content

    Study.objects.update(state="closed")
    assert not reader.look().page.select("[hx-trigger]")
    give(study, "A", [1])
    assert reader.look().page.select("[hx-trigger]")
    reader.recompute()
    assert b'id="figures"' in reader.client.get(poll).content


def test_the_page_updates_itself_on_a_phone(new_page, no_rest):
    study = StudyFactory(rubrics=BOTH)
    page = new_page(study.owner, **PHONE)
    page.goto(f"/studies/{study.slug}/agreement/?outcome=direction")
    expect(page.get_by_text("No agreement to show yet")).to_be_visible()

    for name, label_set in [("A", None), ("B", None), ("model", model_set(study))]:
        labels = [1, 0, 1]
        give(study, name, labels, outcome="direction", label_set=label_set)
    sweep()
    run_jobs()
    expect(page.locator(".lead")).to_contain_text("(Krippendorff's α) is 1.00", timeout=15_000)
    expect(page.locator("#freshness")).to_contain_text("Up to date")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.get_by_role("button", name="Recompute now").click()
    expect(page.locator("#freshness")).to_contain_text("Computing")
    assert page.url.endswith("/agreement/?outcome=direction")
