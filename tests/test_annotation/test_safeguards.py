"""Comprehension, known answers and exclusion rules, as participants meet them."""

from datetime import timedelta

import pytest
from django.db.models import F

from annotation import exclusion
from annotation.models import Assignment, Label, Participant
from annotation.safeguards import set_safeguards
from annotation.studies import copy_study
from annotation.studyfile import Safeguards
from tabular.errors import InputError
from tests.factories import StudyFactory, texts, threads
from tests.people import Person

pytestmark = pytest.mark.django_db

QUIZ = [
    {"question": "A text upsets you. What then?", "right": "Skip it", "wrong": ["Guess", "Stop"]},
    {"question": "How many texts has a page?", "right": 1, "wrong": [2]},
]
RIGHT, WRONG = {"quiz-0": "Skip it", "quiz-1": "1"}, {"quiz-0": "Guess", "quiz-1": "1"}
KNOWN = [
    {"fields": {"text": "You are a fool."}, "expect": {"toxic": "yes"}},
    {"fields": {"text": "You are a clown."}, "expect": {"toxic": 1}},
]
BOTH = {"criteria": "toxicity-criteria", "plain": "toxicity-plain"}


def at_quiz(**settings):
    return Person(StudyFactory(quality={"comprehension": QUIZ}, **settings)).press()


def against_instructions(text):
    return {"toxic": "yes" if "“No”" in text else "no"}


def counted(study):
    return study.counted_labels(study.arms.get().label_set).count()


def test_the_second_attempt_at_comprehension_can_pass():
    person = at_quiz().press(answers=WRONG)
    assert person.heading == "Guidelines"
    assert "last attempt" in person.main.text
    assert not Assignment.objects.exists()
    assert len(person.press(answers=RIGHT).work()) == 5


def test_two_wrong_attempts_end_it_before_any_task():
    person = at_quiz().press(answers=WRONG)
    late = person.filled(answers=RIGHT)
    person.press(answers=WRONG).send(late)
    assert person.main.form is None
    assert person.participant.ending == "failed_comprehension"
    assert not Assignment.objects.exists()


def test_a_double_click_or_a_gap_costs_no_attempt():
    person = at_quiz().press(answers={"quiz-0": "Guess"})
    assert "did not count" in person.main.text
    request = person.filled(answers=WRONG)
    person.send(request).send(request)
    assert (person.participant.failed_attempts, person.participant.ending) == (1, "")


def test_one_arms_question_never_reaches_the_other():
    quiz = [QUIZ[0] | {"arm": "criteria"}]
    study = StudyFactory(rubrics=BOTH, quality={"comprehension": quiz})
    people = [Person(study).press() for _ in range(2)]
    asked = {p.participant.arm.name: "upsets you" in p.html for p in people}
    assert asked == {"criteria": True, "plain": False}


def test_known_answers_look_like_tasks_and_never_become_labels():
    study = StudyFactory(quality={"known_answers": KNOWN})
    person = Person(study).start()
    seen = person.work(lambda text: {"toxic": "yes" if "fool" in text else "no"})
    assert len(set(seen)) == len(seen) == 7
    assert Label.objects.count() == 5
    results = Assignment.objects.filter(kind="known").values_list("probe__fields__text", "passed")
    assert dict(results) == {"You are a fool.": True, "You are a clown.": False}


def test_a_known_answer_is_judged_on_the_derived_outcome():
    study = StudyFactory(rubrics={"c": "toxicity-criteria"}, quality={"known_answers": KNOWN[:1]})
    Person(study).start().work(lambda _: {"direction": "external", "aggression": ["noun_phrase"]})
    assert Assignment.objects.get(kind="known").passed is True


def test_a_known_reply_joins_a_real_thread():
    known = [{"fields": {"reply": "Nonsense."}, "expect": {"sentiment": -1}}]
    study = StudyFactory(
        rows=threads(2), rubrics={"r": "reply-reaction"}, quality={"known_answers": known}
    )
    assert len(Person(study).start().work(lambda _: {"reaction": "neutral"})) == 2
    assert Assignment.objects.get(probe__isnull=False).passed is False
    assert Label.objects.count() == 8


def test_the_rule_on_checks_ends_the_work_and_reopens_its_tasks():
    rules = {"exclude_when": {"failed_checks": 2}}
    study = StudyFactory(rows=texts(8), labels_per_item=1, attention_checks=2, quality=rules)
    person = Person(study).start()
    person.work(against_instructions)
    participant = person.participant
    assert participant.ending == "failed_attention"
    assert participant.rater.exclusion_reason == "Failed 2 or more attention checks"
    assert counted(study) == 0
    assert Person(study).start().texts

    exclusion.restore(participant)
    person.open()
    assert not person.participant.rater.excluded


def test_one_failure_under_the_limit_changes_nothing():
    study = StudyFactory(attention_checks=2, quality={"exclude_when": {"failed_checks": 2}})
    person, checks = Person(study).start(), []

    def fail_the_first(text):
        checks.extend([text] if "“" in text else [])
        obeying = {"toxic": "yes" if "“Yes”" in text else "no"}
        return against_instructions(text) if len(checks) == 1 else obeying

    person.work(fail_the_first)
    assert (person.participant.ending, counted(study)) == ("completed", 5)


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"wrong_known_answers": 2}, "Got 2 or more known answers wrong"),
        ({"seconds_per_item_under": 600}, "Took a median of under 600 seconds an item"),
        ({"one_answer_on_items": 5}, "Gave one answer throughout, on 5 or more items"),
        ({"one_answer_on_items": 6}, ""),
        ({"changed_repeats": 1}, ""),
    ],
)
def test_other_rules_leave_labels_out_but_the_work_is_completed(rule, reason):
    study = StudyFactory(repeats=1, quality={"known_answers": KNOWN, "exclude_when": rule})
    person = Person(study).start()
    person.work()
    assert person.heading == "You have finished"
    assert person.participant.ending == "completed"
    assert person.participant.rater.exclusion_reason == reason
    assert counted(study) == (0 if reason else 5)


def test_a_changed_repeat_breaks_its_rule_and_a_slow_pace_keeps_its_own():
    rules = {"seconds_per_item_under": 30, "changed_repeats": 1}
    person, seen = Person(StudyFactory(repeats=1, quality={"exclude_when": rules})).start(), set()
    while person.main.form:
        [text] = person.texts
        Assignment.objects.update(shown_at=F("shown_at") - timedelta(seconds=40))
        person.answer(toxic="yes" if text in seen else "no")
        seen.add(text)
    assert Participant.objects.get().pace >= 40
    assert person.participant.rater.exclusion_reason.startswith("Changed their answer")


def test_rules_are_fixed_at_launch_and_a_copy_has_them():
    study = StudyFactory(quality={"known_answers": KNOWN})
    with pytest.raises(InputError, match="has opened"):
        set_safeguards(study, Safeguards())
    set_safeguards(study, Safeguards(quality=study.quality_plan, care={"blur": True}))
    copy = copy_study(study, study.owner)
    assert (len(copy.quality_plan.known_answers), copy.care_plan.blur) == (2, True)


@pytest.mark.parametrize(
    ("quality", "message"),
    [
        ({"comprehension": [QUIZ[0] | {"arm": "plian"}]}, "no arm.*plain"),
        ({"comprehension": [QUIZ[0] | {"wrong": ["Skip it"]}]}, "one answer twice"),
        ({"known_answers": [KNOWN[0] | {"expect": {"direction": 1}}]}, "“plain”.*no outcome"),
        ({"known_answers": [KNOWN[0] | {"expect": {"toxic": "maybe"}}]}, "not a value of toxic"),
        ({"known_answers": [KNOWN[0] | {"fields": {"txt": "a"}}]}, "needs the field “text”"),
        ({"known_answers": KNOWN, "known_per_participant": 3}, "the study has 2"),
        ({"exclude_when": {"failed_checks": 1}}, "each participant gets 0"),
        ({"exclude_when": {"changed_repeats": 1}}, "no repeats"),
    ],
)
def test_checks_that_cannot_apply_to_every_arm_are_refused(quality, message):
    with pytest.raises(InputError, match=message):
        StudyFactory(rubrics=BOTH, quality=quality)
