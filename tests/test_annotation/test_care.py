"""Breaks, the cap on exposure, feedback, withdrawal and erasure."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from annotation import exclusion, leaving, studies
from annotation.models import Assignment, Label, Participant, Rater
from tabular.errors import InputError
from tests.factories import StudyFactory
from tests.people import Person

pytestmark = pytest.mark.django_db


def answer_slowly(person, seconds):
    Assignment.objects.update(shown_at=F("shown_at") - timedelta(seconds=seconds))
    return person.answer(toxic="no")


def follow(person, words):
    return person.open(person.main.find("a", string=words)["href"])


def submit(person, path, **data):
    token = person.main.select_one("[name=csrfmiddlewaretoken]")["value"]
    return person.send((person.study.entry_path + path, {"csrfmiddlewaretoken": token, **data}))


def test_a_break_holds_no_task_and_cannot_be_cut_short():
    person = Person(StudyFactory(care={"break_after_minutes": 1, "break_minutes": 3})).start()
    assert answer_slowly(person, 40).texts
    assert answer_slowly(person, 40).heading == "Time for a break"
    assert "about 3 minutes" in person.main.text
    assert not Assignment.objects.filter(state="open").exists()
    assert person.press().heading == person.open().heading == "Time for a break"
    Participant.objects.update(rest_until=timezone.now())
    assert len(person.press().work()) == 3


def test_no_break_stands_before_the_closing_page():
    study = StudyFactory(tasks_per_participant=1, care={"break_after_minutes": 1})
    assert answer_slowly(Person(study).start(), 70).heading == "You have finished"


def test_the_cap_on_exposure_completes_the_work_and_an_idle_tab_does_not_reach_it():
    person = Person(StudyFactory(care={"most_minutes": 3})).start()
    assert answer_slowly(person, 1200).texts
    assert answer_slowly(person, 70).heading == "You have finished"
    assert person.participant.ending == "completed"


def test_the_closing_page_offers_support_and_takes_feedback():
    person = Person(StudyFactory(care={"support": "Call **a friend**."})).start()
    person.work()
    assert person.main.select_one("[aria-label=Support] strong").text == "a friend"
    submit(follow(person, "Send feedback"), "feedback/", feedback="<b>Too long</b>")
    assert person.participant.feedback == "<b>Too long</b>"
    assert "<b>" not in person.html


def test_withdrawing_deletes_the_answers_and_reopens_the_tasks():
    study = StudyFactory(labels_per_item=1)
    person = Person(study).start().answer(toxic="no")
    other_tab = person.filled(answers={"0-toxic": "yes"})
    follow(person.press("stop"), "Withdraw from the study")
    assert Label.objects.count() == 1
    assert submit(person, "withdraw/").heading == "You have withdrawn"
    assert person.send(other_tab).heading == person.open().heading == "You have withdrawn"
    assert not Label.objects.exists()
    with pytest.raises(InputError, match="withdrew"):
        exclusion.restore(person.participant)
    assert len(Person(study).start().work()) == 5


def test_erasure_leaves_only_a_pseudonym_which_is_not_given_again():
    study = StudyFactory(labels_per_item=1)
    person = Person(study).start()
    person.work()
    leaving.erase(person.participant)
    assert [m.objects.count() for m in (Participant, Assignment, Label)] == [0, 0, 0]
    assert len(Person(study).start().work()) == 5
    assert dict(Rater.objects.values_list("name", "excluded")) == {"P001": True, "P002": False}


@pytest.mark.parametrize("path", ["feedback/", "withdraw/"])
def test_a_stranger_lands_on_the_consent_page(path):
    person = Person(StudyFactory())
    assert person.open(person.study.entry_path + path).heading == "Before you begin"


def test_a_blurred_text_shows_on_the_space_bar_and_the_next_is_blurred_again(page):
    page.goto(StudyFactory(care={"blur": True}).entry_path)
    page.click("text=I agree")
    page.click("button:text('Start')")
    blurred = "getComputedStyle(document.querySelector('.text')).filter != 'none'"
    page.wait_for_selector("[data-started]")
    assert page.evaluate(blurred)
    page.keyboard.press("Space")
    assert not page.evaluate(blurred)
    page.check("[value=no]")
    page.keyboard.press("Enter")
    page.wait_for_selector("text=1 of 5 done")
    assert page.evaluate(blurred)


def test_people_can_still_join_once_an_erased_participant_s_arm_is_removed():
    study = StudyFactory(rubrics={"a": "toxicity-plain", "b": "toxicity-plain"})
    first, _ = (Person(study).start().participant for _ in range(2))
    leaving.erase(first)
    studies.remove_arm(first.arm)
    assert Person(study).start().participant.rater.name == "P003"
