"""Who gets which task: leases, surplus, exclusion, balance, order and cost."""

from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation import exclusion, quotas, studies
from annotation.models import Assignment, Label, Participant
from tabular.errors import InputError
from tests.factories import StudyFactory, texts
from tests.people import Person

pytestmark = pytest.mark.django_db

TWO_ARMS = {"a": "toxicity-plain", "b": "toxicity-plain"}


def an_hour_passes():
    Assignment.objects.update(expires_at=F("expires_at") - timedelta(hours=1))
    Participant.objects.update(seen_at=F("seen_at") - timedelta(hours=1))


def counts(study, arm=0):
    labels = study.counted_labels(study.arms.all()[arm].label_set)
    return Counter(labels.values_list("item__key", flat=True))


def statuses(person):
    return list(person.participant.rater.labels.values_list("status", flat=True))


def set_target(study, target):
    changed = studies.settings_of(study).model_copy(update={"labels_per_item": target})
    studies.change_settings(study, changed)


def test_abandoned_tasks_return_and_the_study_fills():
    study = StudyFactory(rows=texts(3), labels_per_item=1)
    for _ in range(3):
        Person(study).start()
    latecomer = Person(study).start()
    assert latecomer.heading == "No more tasks are free"
    an_hour_passes()
    assert len(latecomer.open().start().work()) == 3
    assert counts(study) == {"t0": 1, "t1": 1, "t2": 1}


def test_late_work_counts_while_there_is_room():
    study = StudyFactory(rows=texts(1), labels_per_item=2)
    slow = Person(study).start()
    an_hour_passes()
    Person(study).start().work()
    slow.answer(toxic="yes")
    assert counts(study) == {"t0": 2}


def test_late_work_is_surplus_once_the_task_has_filled():
    study = StudyFactory(rows=texts(1), labels_per_item=1)
    slow = Person(study).start()
    an_hour_passes()
    Person(study).start().work()
    assert slow.answer(toxic="yes").heading == "You have finished"
    assert statuses(slow) == ["surplus"]
    assert counts(study) == {"t0": 1}


def test_surplus_work_takes_a_place_that_is_given_up():
    study = StudyFactory(rows=texts(1), labels_per_item=1)
    slow = Person(study).start()
    an_hour_passes()
    holder = Person(study).start()
    slow.answer(toxic="yes")
    holder.press("skip")
    assert statuses(slow) == ["counted"]
    assert Person(study).start().texts == []


def test_exclusion_reopens_tasks_for_someone_who_has_passed_them_by():
    study = StudyFactory(rows=texts(60), labels_per_item=1)
    careless = Person(study).start()
    for _ in range(10):
        careless.answer(toxic="yes")
    careful = Person(study).start()
    for _ in range(45):
        careful.answer(toxic="no")
    exclusion.exclude(careless.participant, "Failed a check")
    careful.work()
    assert careful.participant.tasks_done == 60
    assert set(counts(study).values()) == {1}
    assert len(statuses(careless)) == 10
    assert careless.open().main.form is None
    assert "exclu" not in careless.html


def test_restoring_undoes_an_exclusion():
    study = StudyFactory(rows=texts(3), labels_per_item=1)
    first = Person(study).start()
    first.work()
    stamp = study.stamp()
    exclusion.exclude(first.participant)
    assert (counts(study), study.stamp() == stamp) == ({}, False)
    second = Person(study).start().answer(toxic="yes").press("stop")
    assert exclusion.restore(first.participant) == 1
    assert sorted(statuses(first)) == ["counted", "counted", "surplus"]
    exclusion.exclude(second.participant)
    assert statuses(first) == ["counted"] * 3


def test_a_higher_target_reopens_full_tasks():
    study = StudyFactory(rows=texts(40), labels_per_item=1)
    Person(study).start().work()
    set_target(study, 2)
    assert len(Person(study).start().work()) == 40
    with pytest.raises(InputError, match="can only go up"):
        set_target(study, 1)


def test_arms_stay_balanced_on_those_who_finish():
    study = StudyFactory(rows=texts(100), rubrics=TWO_ARMS, tasks_per_participant=1)
    in_b = 0
    for _ in range(24):
        person = Person(study).start()
        in_b += person.participant.arm.name == "b"
        if person.participant.arm.name == "a" or in_b % 3 == 0:  # two in three give up on b
            person.work()
        an_hour_passes()
    finished = Counter(Participant.objects.exclude(ending="").values_list("arm__name", flat=True))
    assert abs(finished["a"] - finished["b"]) <= 1
    assert in_b > 12


def test_the_first_arm_is_a_matter_of_chance():
    firsts = {
        Person(StudyFactory(rubrics=TWO_ARMS)).press().participant.arm.name for _ in range(25)
    }
    assert firsts == {"a", "b"}


def test_arms_overlap_early_but_people_get_orders_of_their_own():
    study = StudyFactory(rows=texts(2000), rubrics=TWO_ARMS, tasks_per_participant=20)
    people = [Person(study).start() for _ in range(4)]
    assert len({tuple(person.work()) for person in people}) == 4
    assert len(counts(study, 0).keys() & counts(study, 1).keys()) >= 5
    assert max(Assignment.objects.values_list("task", flat=True)) < 60


def test_the_search_for_a_task_does_not_grow_with_a_participant_s_past():
    person = Person(StudyFactory(rows=texts(1000))).start()
    sizes = []
    for _ in range(300):
        with CaptureQueriesContext(connection) as queries:
            person.answer(toxic="no")
        sizes.append(len(queries))
    assert max(sizes) <= 24
    participant = person.participant
    ahead = participant.arm.quotas.filter(ticket__gte=participant.cursor)
    assert ahead.count() < 16 * quotas.WINDOW
    assert participant.arm.quotas.count() < 300 + 4 * quotas.WINDOW


MOVES = ["save", "save", "save", "skip", "stop", "back", "reload", "wait", "exclude", "restore"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(MOVES)), min_size=15, max_size=40))
def test_whatever_people_do_every_task_ends_at_its_target(moves):
    with transaction.atomic():
        study = StudyFactory(rows=texts(4), labels_per_item=2, repeats=1, attention_checks=1)
        people = [Person(study).start() for _ in range(4)]
        for number, move in moves:
            person = people[number]
            if move == "wait":
                an_hour_passes()
            elif move in ("exclude", "restore"):
                getattr(exclusion, move)(person.participant)
            elif person.main.select(f"button[value={move}]"):
                person.press(move, {"0-toxic": "no"})
            else:
                person.open()
            assert max(counts(study).values(), default=0) <= 2
        an_hour_passes()
        for _ in range(2):
            Person(study).start().work()
        assert counts(study) == {f"t{n}": 2 for n in range(4)}
        latest = Label.objects.exclude(status="superseded")
        assert max(Counter(latest.values_list("rater", "sequence")).values()) == 1
        transaction.set_rollback(True)
