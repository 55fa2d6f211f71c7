"""An annotator's way through a study, with plain forms."""

import pytest
from django.test import Client

from annotation import studies
from annotation.models import Label, Participant
from tests.factories import StudyFactory, texts, threads
from tests.people import Person

pytestmark = pytest.mark.django_db

CRITERIA = {"with-criteria": "toxicity-criteria"}


def counted():
    return Label.objects.filter(status="counted")


def test_consent_guidelines_tasks_and_closing():
    person = Person(StudyFactory(rows=texts(3), closing="See you **soon**."))
    assert "Content warning" in person.html
    assert person.press().heading == "Guidelines"
    assert person.press().heading == "0 of 3 done"
    seen = person.work()
    assert sorted(seen) == [row["text"] for row in texts(3)]
    assert person.heading == "You have finished"
    assert person.main.strong.text == "soon"
    assert [(label.sequence, label.values) for label in counted().order_by("pk")] == [
        (step, {"toxic": 0}) for step in (1, 2, 3)
    ]


def test_declining_stores_nothing():
    person = Person(StudyFactory()).press("decline")
    assert person.main.form is None
    assert not Participant.objects.exists()


@pytest.mark.parametrize("address", ["work/", "work/?step=1", "guidelines/"])
def test_a_task_s_address_leads_to_consent_first(address):
    study = StudyFactory()
    assert Person(study).open(study.entry_path + address).heading == "Before you begin"


def test_consent_sent_twice_admits_one_person():
    person = Person(StudyFactory())
    request = person.filled()
    person.send(request)
    del person.client.cookies["rubricate_participant"]  # the first answer never arrived
    assert person.send(request).heading == "Guidelines"
    assert Participant.objects.count() == 1


def test_the_score_comes_from_the_rubric():
    person = Person(StudyFactory(rubrics=CRITERIA)).start()
    person.answer(direction="external", aggression=["noun_phrase", "imperative"])
    assert counted().get().values == {
        "direction": 1,
        "aggression_score": 1.5,
        "aggression_level": 2,
        "toxic": 1,
    }


def test_a_missing_answer_keeps_the_others_on_the_page():
    person = Person(StudyFactory(rubrics=CRITERIA)).start()
    [text] = person.texts
    person.answer(aggression=["irony"])
    assert person.texts == [text]
    assert person.main.select_one(".error").text == "Choose one answer."
    assert not Label.objects.exists()
    person.answer(direction="internal")
    assert counted().get().answers["aggression"] == ["irony"]


def test_a_page_sent_twice_stores_one_label_and_shows_the_next():
    person = Person(StudyFactory()).start()
    first = person.filled(answers={"0-toxic": "yes"})
    other_tab = person.filled(answers={"0-toxic": "no"})
    following = person.send(first).texts
    assert person.send(first).texts == person.send(other_tab).texts == following
    assert Label.objects.get().answers == {"toxic": "yes"}


def test_going_back_makes_a_revision_and_the_latest_counts():
    person = Person(StudyFactory()).start()
    first = person.texts
    second = person.answer(toxic="yes").texts
    assert person.press("back").texts == first
    assert person.main.select_one("input[checked]")["value"] == "yes"
    correction = person.filled(answers={"0-toxic": "no"})
    assert person.send(correction).texts == person.send(correction).texts == second
    assert person.heading == "1 of 5 done"
    assert list(Label.objects.order_by("revision").values_list("status", "values")) == [
        ("superseded", {"toxic": 1}),
        ("counted", {"toxic": 0}),
    ]


def test_a_skipped_task_goes_to_someone_else_and_is_no_category():
    study = StudyFactory(rows=texts(2), labels_per_item=1)
    person = Person(study).start()
    skipped = person.texts
    assert skipped[0] not in person.press("skip").work()
    assert Label.objects.get(status="skipped").values == {}
    assert Person(study).start().work() == skipped
    assert counted().count() == 2


def test_a_skip_can_be_taken_back():
    person = Person(StudyFactory()).start()
    person.press("skip").press("back").answer(toxic="yes")
    assert person.heading == "1 of 5 done"
    assert sorted(Label.objects.values_list("status", flat=True)) == ["counted", "superseded"]


def test_a_break_can_end_in_another_browser():
    study = StudyFactory()
    person = Person(study).start().answer(toxic="no")
    waiting = person.texts
    link = person.press("stop").main.select_one("input[readonly]")["value"]
    assert Person(study).open(link).texts == person.open().texts == waiting
    assert Participant.objects.count() == 1


def test_a_participant_s_key_opens_no_other_study():
    key = Person(StudyFactory()).start().participant.key
    other = StudyFactory()
    assert Client().get(f"{other.entry_path}resume/{key}/").status_code == 404
    stranger = Person(other)
    stranger.client.cookies["rubricate_participant"] = key
    assert stranger.open(other.entry_path + "work/").heading == "Before you begin"


def test_tasks_per_participant():
    person = Person(StudyFactory(rows=texts(10), tasks_per_participant=4)).start()
    assert len(person.work()) == 4
    assert person.participant.ending == "completed"


def test_a_thread_is_one_page_with_a_label_for_each_reply():
    person = Person(StudyFactory(rows=threads(1), rubrics={"a": "reply-reaction"})).start()
    assert person.html.count("Comment 0.") == 1
    person.work(lambda text: {"reaction": "neutral" if "2" in text else "condemnation_subject"})
    sentiments = {label.item.key: label.values["sentiment"] for label in counted()}
    assert sentiments == {"c0r0": -1, "c0r1": -1, "c0r2": 0, "c0r3": -1}


def test_typed_words_become_spans():
    study = StudyFactory(rows=[{"text": "👩‍👩‍👧 my neighbour is a clown"}], rubrics=CRITERIA)
    Person(study).start().answer(**{"direction": "external", "targets-words": "my neighbour"})
    assert counted().get().answers["targets"] == [{"start": 6, "end": 18, "text": "my neighbour"}]


@pytest.mark.parametrize("marks", ["0-999", "3-1", "a-b", "-", "1", "²-³", "1-" + "9" * 5000])
def test_broken_marks_are_an_error_on_the_page(marks):
    person = Person(StudyFactory(rubrics=CRITERIA)).start()
    assert person.answer(direction="external", targets=marks).main.select(".error")
    assert not Label.objects.exists()


def test_pausing_keeps_the_answer_on_screen_and_hands_out_no_more():
    study = StudyFactory()
    person = Person(study).start()
    studies.pause_study(study)
    assert person.answer(toxic="yes").heading == "This study is paused"
    assert Person(study).main.form is None
    studies.open_study(study)
    assert person.open().heading == "1 of 5 done"


def test_closing_keeps_the_answer_on_screen_and_thanks_them():
    study = StudyFactory()
    person = Person(study).start()
    studies.close_study(study)
    assert person.answer(toxic="yes").heading == "The study has closed"
    assert counted().count() == 1


def test_a_draft_admits_nobody():
    assert Person(StudyFactory(opened=False)).heading == "This study has not opened yet"


def test_markup_in_texts_stays_text():
    text = '<img src=x onerror="alert(1)"> &amp; {{ 7 }}'
    study = StudyFactory(rows=[{"text": text}], consent="<script>alert(1)</script>")
    person = Person(study)
    assert not person.main.select("script")
    assert person.start().texts == [text]
    assert not person.main.select("img")
