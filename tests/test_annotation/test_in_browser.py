"""The annotator's pages in Chromium: keys, the live score, marks, phones and bad connections."""

import pytest
from playwright.sync_api import expect

from annotation.models import Label
from tests.browser import PHONE
from tests.factories import StudyFactory, threads

CRITERIA = {"a": "toxicity-criteria"}
CONDITIONAL = """
name: conditional
questions:
  - {name: spam, type: choice, options: [no, yes]}
  - {name: severity, type: scale, min: 1, max: 3, when: {spam: yes}}
"""


def start(page, study):
    page.goto(study.entry_path)
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    done(page, 0)


def done(page, count):
    expect(page.locator("h1")).to_contain_text(f"{count} of")


def select(page, words):
    page.evaluate(
        """words => {
            const walker = document.createTreeWalker(document.querySelector(".texts .text"), 4);
            while (!walker.nextNode().data.includes(words));
            const node = walker.currentNode, at = node.data.indexOf(words);
            getSelection().setBaseAndExtent(node, at, node, at + words.length);
        }""",
        words,
    )


def test_the_whole_table_by_keyboard_with_its_live_score(page):
    study = StudyFactory(rows=[{"text": "Get lost, you clown."}], rubrics=CRITERIA)
    page.goto(study.entry_path)
    page.keyboard.press("Tab")
    page.get_by_role("button", name="I agree").press("Enter")
    page.get_by_role("heading", name="Guidelines").wait_for()
    page.wait_for_load_state()
    page.keyboard.press("Enter")
    done(page, 0)
    assert page.evaluate("document.documentElement.scrollHeight") <= 800
    page.keyboard.type("2qu")
    expect(page.locator(".live dd")).to_have_text(["1.5", "Intense", "Yes"])
    page.keyboard.type("ayou\n")
    expect(page.locator("mark")).to_have_text("you")
    assert page.evaluate("document.documentElement.scrollHeight") <= 800
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("You have finished")
    assert Label.objects.get().answers == {
        "direction": "external",
        "aggression": ["noun_phrase", "imperative"],
        "targets": [{"start": 10, "end": 13, "text": "you"}],
    }


def test_marks_after_emoji_and_line_breaks_select_the_same_words_in_python(page):
    text = "\n👩‍👩‍👧‍👦 <b>&amp;\r\nthe neighbours 🇳🇿 and their dog"
    start(page, StudyFactory(rows=[{"text": text}] * 2, rubrics=CRITERIA))
    for words in (" their dog", "the neighbours"):
        select(page, words)
        page.get_by_role("button", name="Mark", exact=True).click()
    page.keyboard.press("2")
    page.get_by_role("button", name="Save").click()
    done(page, 1)
    spans = Label.objects.get().answers["targets"]
    assert [text[span["start"] : span["end"]] for span in spans] == ["the neighbours", "their dog"]
    page.get_by_role("button", name="Back").click()
    page.get_by_role("button", name="Remove the mark on their dog").click()
    expect(page.locator("mark")).to_have_text(["the neighbours"])


def test_a_thread_takes_one_key_for_each_reply(page):
    start(page, StudyFactory(rows=threads(2), rubrics={"a": "reply-reaction"}))
    page.keyboard.type("1355")
    page.keyboard.press("ArrowUp")  # on a radio button this is the browser's own key
    page.keyboard.press("Enter")
    done(page, 1)
    assert [label.answers["reaction"] for label in Label.objects.order_by("item")] == [
        "approval_comment",
        "neutral",
        "condemnation_subject",
        "condemnation_comment",
    ]


def test_a_missing_answer_gets_the_focus(page):
    start(page, StudyFactory(rows=threads(1), rubrics={"a": "reply-reaction"}))
    page.keyboard.type("111\n")
    expect(page.locator("[name='3-reaction']").first).to_be_focused()
    page.keyboard.type("2\n")
    expect(page.locator("h1")).to_have_text("You have finished")


def test_a_question_appears_when_its_condition_holds(page):
    start(page, StudyFactory(rubrics={"a": CONDITIONAL}))
    severity = page.get_by_role("group", name="Severity")
    expect(severity).to_be_hidden()
    page.get_by_label("Yes").check()
    severity.get_by_label("3").check()
    page.get_by_label("No").check()
    expect(severity).to_be_hidden()
    page.keyboard.press("Enter")
    done(page, 1)
    assert Label.objects.get().answers == {"spam": "no"}


@pytest.mark.parametrize("failure", ["request lost", "response lost", "server error"])
def test_a_dropped_connection_keeps_the_answer_and_retries(page, failure):
    start(page, StudyFactory())

    def fail(route):
        if failure == "response lost":
            route.fetch()
        route.fulfill(status=502) if failure == "server error" else route.abort()

    page.route("**/work/", fail)
    page.get_by_label("Yes").check()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet")
    expect(page.get_by_label("Yes")).to_be_checked()
    page.unroute("**/work/")
    done(page, 1)
    assert Label.objects.get().answers == {"toxic": "yes"}


def test_the_second_half_of_a_double_click_does_not_land_on_the_next_page(page):
    start(page, StudyFactory())
    page.keyboard.type("1\n")
    done(page, 1)
    text = page.locator(".text").inner_text()
    page.get_by_role("button", name="Skip").hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".text")).not_to_have_text(text)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.type("1\n")
    done(page, 2)
    assert Label.objects.filter(status="skipped").count() == 1


@pytest.mark.parametrize("script", [True, False])
def test_on_a_phone_with_and_without_javascript(new_page, script):
    page = new_page(**PHONE, java_script_enabled=script)
    start(page, StudyFactory(rows=[{"text": "x" * 300}], rubrics=CRITERIA))
    assert page.locator("html").bounding_box()["width"] == 375
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_label("External").tap()
    page.get_by_label("Irony").tap()
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("h1")).to_have_text("You have finished")
    assert Label.objects.get().answers["aggression"] == ["irony"]
