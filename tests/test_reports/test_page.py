from urllib.parse import urljoin

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from annotation.models import Study
from jobs.models import Job
from tests.browser import PHONE
from tests.factories import StudyFactory, UserFactory
from tests.test_reports.helpers import BOTH, Reader, crowd, give, imported_set, model_set, two_arms

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("slug", ["agreement", "compare", "raters", "paper"])
def test_only_members_get_in(slug):
    study = two_arms()
    reader, stranger, other = Reader(study, slug).look(), Client(), Client()
    other.force_login(UserFactory())
    plot, table = (reader.page.select_one(each)["id"] for each in (".plot", ".exhibit"))
    tails = ["", "?shown=x", "figures.json", f"{table}.csv", f"{plot}.pdf", f"plots/{plot}.svg"]
    for method, tail in [*(("get", tail) for tail in tails), ("post", "recompute/")]:
        assert "sign-in" in getattr(stranger, method)(reader.path + tail).url
        assert getattr(other, method)(reader.path + tail).status_code == 404
        assert getattr(reader.client, method)(reader.path + tail, follow=True).status_code == 200


@pytest.mark.parametrize(
    "tail", ["../nothing/", "none.csv", "agreement.pdf", "plots/agreement.svg"]
)
def test_what_does_not_exist(tail):
    reader = Reader(two_arms()).look()
    assert reader.client.get(urljoin(reader.path, tail)).status_code == 404


@pytest.mark.parametrize("slug", ["agreement", "confusion", "compare", "raters", "paper"])
@pytest.mark.parametrize("odd", ["", "x", "0", "²", "9" * 30, "<b>\0"])
def test_an_odd_choice_gives_the_default_or_a_message(slug, odd):
    study = two_arms()
    reader, key = Reader(study, slug), study.arms.first().label_set_id
    sound = {"outcome": "toxic", "set": key, "row": 1, "column": 0}
    for name in ("outcome", "sets", "set", "against", "rater", "row", "page", "coefficient"):
        assert reader.look(**sound | {name: odd}).page.select(".exhibit, .notice.bad")
        assert not reader.page.select("#figures b")


def test_another_studys_labels_are_no_choice():
    mine, theirs = two_arms(), two_arms().arms.first().label_set_id
    assert "no longer" in Reader(mine, "confusion").look(outcome="toxic", set=theirs).text(".bad")
    assert Reader(mine).look(sets=theirs).table() == Reader(mine).look().table()


@pytest.mark.parametrize("slug", ["agreement", "compare", "raters", "paper"])
def test_more_raters_and_labels_take_no_more_queries(slug):
    counts = []
    for n_raters in (3, 12):
        study = two_arms(n_items=4 * n_raters, n_raters=n_raters)
        crowd(study, imported_set(study), 0.8, n_raters)
        reader = Reader(study, slug)
        with CaptureQueriesContext(connection) as queries:
            reader.look()
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_empty_page_teaches():
    study = StudyFactory(opened=False)
    Study.objects.update(dataset=None)
    reader = Reader(study).look()
    assert "once two people have labelled the same item" in reader.text(".empty")
    assert reader.text(".empty a") == "Add items"
    assert not Job.objects.exists()
    assert not reader.page.select("[hx-trigger]")
    for slug in ("compare", "raters", "paper"):
        assert Reader(study, slug).look().text(".empty a") == "Add items"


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
    for arm in study.arms.all():
        give(study, "A", [1], label_set=arm.label_set)
    reader = Reader(study).look(outcome=asked)
    assert reader.text("#choose-outcome [selected]") == chosen
    assert reader.text("#agreement thead .figure") == arms


def test_polling_stops_once_nothing_can_change():
    study = StudyFactory()
    reader = Reader(study).recompute()
    poll = reader.page.select_one("#freshness")["hx-get"]
    assert b'id="figures"' not in reader.client.get(poll).content

    Study.objects.update(state="closed")
    assert not reader.look().page.select("[hx-trigger]")
    give(study, "A", [1])
    reader.look()
    assert b'id="figures"' in reader.client.get(poll).content


def test_the_page_updates_itself_on_a_phone(new_page, no_rest):
    study = StudyFactory(rubrics=BOTH)
    page = new_page(study.owner, color_scheme="dark", **PHONE)
    page.goto(f"/studies/{study.slug}/reports/?outcome=direction")
    expect(page.get_by_text("No agreement to show yet")).to_be_visible()

    for name, label_set in [("A", None), ("B", None), ("model", model_set(study))]:
        give(study, name, [1, 0, 1], outcome="direction", label_set=label_set)
    expect(page.locator("#between")).to_contain_text("1.000", timeout=15_000)
    expect(page.locator(".lead")).to_contain_text("“Direction” (Krippendorff's α) is 1.00")
    plot = page.locator("#coefficients img")
    expect(plot).to_have_js_property("complete", True, timeout=15_000)
    assert plot.evaluate("img => img.naturalWidth > 0 && img.currentSrc").endswith("&narrow&dark")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    # An update leaves a choice that is not yet sent as it is.
    page.get_by_label("a model", exact=True).uncheck()
    give(study, "C", [1, 0, 0], outcome="direction")
    expect(page.locator(".lead")).not_to_contain_text("is 1.00", timeout=15_000)
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#between")).to_have_count(0)
    with page.expect_download() as download:
        page.locator("#agreement").get_by_role("link", name="LaTeX").click()
    assert "Direction" in download.value.path().read_text()


def test_the_navigation_has_headings_and_folds_on_a_phone(new_page):
    study = StudyFactory()
    page = new_page(study.owner, java_script_enabled=False, **PHONE)
    page.goto(f"/studies/{study.slug}/reports/")
    pages = page.get_by_role("navigation", name="Reports")
    expect(pages).to_be_hidden()
    page.get_by_text("All reports").click()
    expect(pages.get_by_text("Rubric", exact=True)).to_be_visible()
    pages.get_by_role("link", name="What if").click()
    expect(page.locator(".report > h2")).to_have_text("What if")
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(pages).to_be_visible()
