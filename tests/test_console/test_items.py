import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation import exclusion, searching, studies
from annotation.models import Study
from tests.browser import PHONE
from tests.factories import StudyFactory, texts, threads
from tests.people import Person
from tests.test_console.pages import assert_private, main_of, queries, rows_of, signed_in, words

pytestmark = pytest.mark.django_db

OLD = [{"name": "old", "column": "class", "outcome": "toxic"}]
TEXT = "👩‍👩‍👧 You <b>clown</b>."
MARKED = {"direction": "external", "aggression": ["noun_phrase"], "targets-words": "You"}


@pytest.fixture
def labelled():
    rows = [{"id": "007", "text": TEXT, "class": 0}]
    study = StudyFactory(rows=rows, rubrics={"a": "toxicity-criteria"}, imported_labels=OLD)
    study.people = [Person(study).start().answer(**MARKED) for _ in range(2)]
    return study


def paths(study):
    item = study.items().first().pk
    return reverse("study-items", args=[study.slug]), reverse("study-item", args=[study.slug, item])


def show(study, path, **query):
    return main_of(signed_in(study.owner).get(path, query))


def test_the_list_counts_the_labels_that_count(labelled):
    exclusion.exclude(labelled.people[0].participant)
    assert rows_of(show(labelled, paths(labelled)[0]).table) == [
        {"Id": "007", "text": TEXT, "Labels: a": "1 of 3", "Imported and models’": "1"}
    ]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("élan", ["a"]),
        ("100%", ["b"]),
        ('"hi"', ["b"]),
        ("_", []),
        ("é.*(", []),
        ("secret", []),
        ("text", []),
        ("la\0", ["la", "a"]),
    ],
)
def test_search_takes_its_words_literally(query, found):
    cells = {"a": "ÉLAN vital", "b": '100% "Hi"', "la": "1000"}
    study = StudyFactory(rows=[{"id": k, "text": v, "x": "secret"} for k, v in cells.items()])
    table = show(study, paths(study)[0], q=query).table
    assert [row["Id"] for row in (rows_of(table) if table else [])] == found


@pytest.mark.parametrize(
    ("rubric", "rows"), [("toxicity-plain", texts(130)), ("reply-reaction", threads(33))]
)
def test_a_large_study_is_searched_by_stretches(monkeypatch, rubric, rows):
    monkeypatch.setattr(searching, "STRETCH", 70)
    study = StudyFactory(rows=rows, rubrics={"a": rubric})
    client, path, query, found = signed_in(study.owner), paths(study)[0], "?q=e", []
    while query:
        main = main_of(client.get(path + query))
        found += map(words, main.select("tbody th"))
        query = next((link["href"] for link in main.select("tbody .job a")), None)
    assert found == list(study.items().order_by("task", "pk").values_list("key", flat=True))
    assert [words(key) for key in show(study, path, page=3).select("tbody th")] == found[100:]


def test_a_search_goes_on_by_itself_until_its_page_is_full(monkeypatch, new_page):
    monkeypatch.setattr(searching, "STRETCH", 20)
    study = StudyFactory(rows=texts(70))
    page = new_page(study.owner)
    page.goto(f"{paths(study)[0]}?q=number")
    expect(page.locator("tbody th")).to_have_count(50)
    page.get_by_role("link", name="Search further").click()
    expect(page.get_by_text("has reached the last item")).to_be_visible()
    expect(page.locator("tbody th")).to_have_count(20)


def test_pages_cover_every_item_once():
    study = StudyFactory(rows=texts(60))
    pages = [rows_of(show(study, paths(study)[0], page=page).table) for page in ("x", 99)]
    assert sorted(row["Id"] for page in pages for row in page) == sorted(f"t{n}" for n in range(60))


def test_an_item_shows_every_origin_side_by_side_with_its_marks(labelled):
    exclusion.exclude(labelled.people[0].participant)
    page = show(labelled, paths(labelled)[1])
    rows = [(row["Rater"], row["Status"], row["Toxic"]) for row in rows_of(page.table)]
    assert [row[:2] for row in rows] == [
        ("old", "counted"),
        ("P001", "excluded"),
        ("P002", "counted"),
    ]
    assert rows[0][2] != rows[1][2] == rows[2][2]
    assert [mark.text for mark in page.select("mark")] == ["You", "You"]
    assert not page.select("b")


def test_a_copy_shows_none_of_the_originals_labels(labelled):
    copy = studies.copy_study(labelled, labelled.owner)
    copy.owner = labelled.owner
    assert [row["Rater"] for row in rows_of(show(copy, paths(copy)[1]).table)] == ["old"]


def test_a_study_without_items_says_how_to_get_them():
    study = StudyFactory(opened=False)
    path = paths(study)[0]
    Study.objects.update(dataset=None)
    assert "No items yet" in words(show(study, path))


def test_only_members_reach_them(labelled):
    for path in paths(labelled):
        assert_private(path)
    foreign = reverse("study-item", args=[labelled.slug, StudyFactory().items().first().pk])
    assert signed_in(labelled.owner).get(foreign).status_code == 404


def test_queries_do_not_grow_with_items_or_labels():
    counts = []
    for size in (1, 4):
        study = StudyFactory(rows=texts(size), labels_per_item=size)
        for _ in range(size):
            Person(study).start().work()
        counts.append([queries(signed_in(study.owner), path) for path in paths(study)])
    assert counts[0] == counts[1]


def test_from_a_search_to_a_rater_on_a_phone(new_page, labelled):
    page = new_page(labelled.owner, **PHONE)
    page.goto(paths(labelled)[0])
    page.get_by_role("searchbox").fill("CLOWN")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("1 of 1 item")
    page.get_by_role("link", name="007").click()
    expect(page.locator("mark").first).to_have_text("You")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("link", name="P002").click()
    expect(page.locator("h2").first).to_have_text("P002")
