from contextlib import contextmanager

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from annotation import rubrics
from annotation.models import Participant, Study
from tests.factories import StudyFactory, texts, threads
from tests.people import Person
from tests.test_console.pages import assert_private, queries, signed_in

pytestmark = pytest.mark.django_db

HARMLESS = {"direction": "internal"}
QUIZ = {"comprehension": [{"question": "What is judged?", "right": "Tone", "wrong": ["Truth"]}]}


def address(study, part=""):
    return reverse(f"study-preview{part}", args=[study.slug, study.arms.first().pk])


class Trying(Person):
    def __init__(self, study):
        self.study, self.client = study, Client(enforce_csrf_checks=True)
        self.client.force_login(study.owner)
        self.open(address(study))


@contextmanager
def no_trace():
    with CaptureQueriesContext(connection) as captured:
        yield
    assert {query["sql"].split()[0] for query in captured} == {"SELECT"}


@pytest.mark.parametrize("opened", [False, True])
def test_the_whole_way_through_writes_nothing(opened):
    settings = {"practice": 1, "attention_checks": 2, "repeats": 2, "opened": opened}
    researcher = Trying(StudyFactory(rubrics={"a": "toxicity-criteria"}, **settings))
    with no_trace():
        assert researcher.start().heading == "Practice"
        assert "nothing is stored" in researcher.html
        first, check, *rest, repeat = researcher.answer(**HARMLESS).press().work(lambda _: HARMLESS)
    assert (first, len(rest)) == (repeat, 2)
    assert not check.startswith("Text number")
    assert "rubricate_participant" not in researcher.client.cookies


def test_a_check_joins_a_page_of_replies():
    study = StudyFactory(rows=threads(3), rubrics={"a": "reply-reaction"}, attention_checks=1)
    researcher = Trying(study).start()
    sizes = []
    while researcher.main.form:
        sizes.append(len(researcher.texts))
        researcher.answer(reaction="neutral")
    assert sizes == [4, 4, 5]


@pytest.mark.parametrize(
    ("rubric", "rows", "field", "answer"),
    [
        ("toxicity-plain", texts(3), "text", {"toxic": "no"}),
        ("reply-reaction", threads(3), "reply", {"reaction": "neutral"}),
    ],
)
def test_a_known_answer_is_among_the_pages(rubric, rows, field, answer):
    quality = {"known_answers": [{"fields": {field: "Known to all."}, "expect": answer}]}
    study = StudyFactory(rows=rows, rubrics={"a": rubric}, attention_checks=1, quality=quality)
    researcher, seen = Trying(study).start(), []
    with no_trace():
        while researcher.main.form:
            seen += researcher.texts
            researcher.answer(**answer)
    assert sum("Known to all." in text for text in seen) == 1


def test_every_button_works_as_for_annotators():
    researcher = Trying(StudyFactory())
    with no_trace():
        first = researcher.start().texts
        assert researcher.press().main.select(".error")
        second = researcher.answer(toxic="yes").texts
        assert researcher.press("back").texts == first
        assert researcher.main.select_one("input[checked]")["value"] == "yes"
        assert researcher.press("continue").texts == second
        third = researcher.press("skip").texts
        assert researcher.press("stop").press().texts == third != second
        assert not researcher.open(address(researcher.study)).press("decline").main.form


@pytest.mark.parametrize(("second", "heading"), [("Tone", "0 of 3"), ("Truth", "ends here")])
def test_the_comprehension_questions_can_be_passed_and_failed(second, heading):
    researcher = Trying(StudyFactory(quality=QUIZ))
    with no_trace():
        assert "did not count as an attempt" in researcher.press().press().html
        assert "last attempt" in researcher.press(answers={"quiz-0": "Truth"}).html
        assert heading in researcher.press(answers={"quiz-0": second}).heading


def test_it_works_before_there_are_items():
    study = StudyFactory(opened=False, repeats=1, attention_checks=1)
    Study.objects.update(dataset=None)
    assert len(Trying(study).start().work()) == 3


def test_it_starts_again_when_the_rubric_has_changed():
    study = StudyFactory(opened=False)
    researcher, version = Trying(study).start(), study.arms.get().rubric
    rubrics.revise(version, version.source + "# edited\n", study.owner)
    assert researcher.answer(toxic="no").heading == "Guidelines"


def test_only_members_reach_it():
    study, other = StudyFactory.create_batch(2)
    assert_private(address(study))
    assert_private(address(study, "-guidelines"))
    assert_private(address(study, "-live"), "post")
    foreign = reverse("study-preview", args=[study.slug, other.arms.get().pk])
    assert signed_in(study.owner).get(foreign).status_code == 404


def test_queries_do_not_grow_with_the_items():
    small, large = StudyFactory(), StudyFactory(rows=texts(200))
    assert len({queries(signed_in(each.owner), address(each)) for each in (small, large)}) == 1


def test_by_keyboard_with_the_live_score(new_page):
    study = StudyFactory(rubrics={"a": "toxicity-criteria"})
    page = new_page(study.owner)
    page.goto(address(study))
    page.locator("main button.primary").click()
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1")).to_have_text("0 of 3 done")
    page.keyboard.press(page.locator("[value=internal]").get_attribute("data-key"))
    page.keyboard.press(page.locator("[value=noun_phrase]").get_attribute("data-key"))
    expect(page.locator(".live dd").first).to_have_text("1")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("1 of 3 done")
    page.get_by_role("link", name="Back to the study").click()
    expect(page.locator("h1")).to_have_text(study.name)
    assert not Participant.objects.exists()
