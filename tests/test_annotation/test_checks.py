"""Attention checks, repeats and practice, and what annotators must not be able to tell."""

import re
from collections import Counter

import pytest

from annotation.models import Assignment, Label
from criteria import parse_rubric, rubric_source
from tests.factories import StudyFactory, texts, threads
from tests.people import Person

pytestmark = pytest.mark.django_db


def attentive(text):
    return {"toxic": "yes" if "“Yes”" in text else "no"}


def careless(text):
    return {"toxic": "no" if "“Yes”" in text else "yes"}


def results(person):
    checks = person.participant.assignments.filter(probe__isnull=False)
    return list(checks.values_list("passed", flat=True))


@pytest.mark.parametrize(("choose", "passed"), [(attentive, True), (careless, False)])
def test_checks_and_repeats_are_mixed_in_and_never_count(choose, passed):
    study = StudyFactory(rows=texts(30), tasks_per_participant=8, attention_checks=2, repeats=2)
    person = Person(study).start()
    assert person.heading == "0 of 12 done"
    seen = person.work(choose)
    real = Counter(text for text in seen if text.startswith("Text number"))
    assert (len(seen), sorted(real.values())) == (12, [1] * 6 + [2] * 2)
    assert results(person) == [passed] * 2
    assert Counter(Label.objects.values_list("status", flat=True)) == {"counted": 8, "repeat": 2}


def test_their_places_differ_between_people():
    study = StudyFactory(rows=texts(20), labels_per_item=8, attention_checks=1)
    for _ in range(8):
        Person(study).start().work()
    assert len(set(Assignment.objects.filter(kind="check").values_list("step"))) > 1


def test_checks_still_come_when_the_tasks_run_out_early():
    study = StudyFactory(rows=texts(20), labels_per_item=1, attention_checks=2, repeats=1)
    first = Person(study).start().answer(toxic="no")
    Person(study).start().work()
    first.work(attentive)
    assert len(results(first)) == 2


def test_a_check_or_repeat_differs_from_a_task_only_in_its_text():
    person = Person(StudyFactory(rows=texts(6), attention_checks=2, repeats=2)).start()
    person.answer(toxic="no")  # the first page has no Back button
    shapes = set()
    while person.texts:
        html = person.html.replace(person.texts[0], "")
        shapes.add(re.sub(r'value="\w{64}"|\d+', "", html))
        person.answer(toxic="no")
    assert len(shapes) == 1


def test_on_a_thread_the_check_is_one_of_the_replies():
    study = StudyFactory(rows=threads(3), rubrics={"a": "reply-sentiment"}, attention_checks=1)
    person, sizes = Person(study).start(), []

    def choose(text):
        named = re.search("“(Negative|Neutral|Positive)”", text)
        return {"sentiment": named[1].lower() if named else "neutral"}

    while person.texts:
        sizes.append(len(person.texts))
        person.press(answers=person.answers(choose))
    assert sorted(sizes) == [4, 4, 5]
    assert results(person) == [True]
    assert [label.values for label in Label.objects.all()] == [{"sentiment": 0}] * 12


def test_practice_gives_feedback_on_examples_that_the_guidelines_held_back():
    first, second, third = parse_rubric(rubric_source("toxicity-criteria")).examples[:3]
    person = Person(StudyFactory(rubrics={"a": "toxicity-criteria"}, practice=2)).press()
    assert third.fields["text"] in person.main.text
    assert first.fields["text"] not in person.main.text
    assert person.press().texts == [first.fields["text"]]
    person.answer(direction=first.answers["direction"], aggression=first.answers["aggression"])
    assert person.heading == "Your answer matches ours"
    person.press().answer(direction="external", aggression=["irony"])
    assert person.heading == "We would answer differently"
    assert second.explanation in person.main.text
    assert person.press().heading == "0 of 5 done"
    assert not Label.objects.exists()


def test_the_plain_arm_s_pages_hold_no_criteria_arm_id_or_hidden_column():
    study = StudyFactory(
        name="Secret study name",
        rows=[{"id": f"secret-id-{n}", "text": "Hello.", "note": "secret-note"} for n in range(2)],
        rubrics={"secret-arm-a": "toxicity-criteria", "secret-arm-b": "toxicity-plain"},
    )
    people = [Person(study).press() for _ in range(2)]
    [person] = [person for person in people if person.participant.arm.name == "secret-arm-b"]
    pages = [Person(study).html, person.html, person.press().html]
    pages.append(person.client.post(study.entry_path + "live/", person.filled()[1]).text)
    pages += [person.answer(toxic="no").html, person.answer(toxic="no").html]
    pages.append(person.open(study.entry_path + "guidelines/").html)
    for word in ("secret", "criteria", "aggress", "catalyser", "noun", "toxicity-plain"):
        assert word not in "".join(pages).lower()
