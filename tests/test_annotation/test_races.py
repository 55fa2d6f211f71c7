"""Many people at once, each on a connection of their own."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation import exclusion
from annotation.models import Label, Participant, Quota
from tests.factories import StudyFactory, texts
from tests.people import Person

pytestmark = pytest.mark.django_db(transaction=True)


def together(function, arguments):
    barrier = threading.Barrier(len(arguments))

    def run(argument):
        barrier.wait()
        try:
            return function(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


def labels_by_item():
    counted = Label.objects.filter(status="counted", rater__excluded=False)
    return Counter(counted.values_list("label_set", "item"))


def test_twenty_people_on_five_tasks_give_fifteen_labels():
    study = StudyFactory(rows=texts(5), labels_per_item=3)
    people = together(lambda _: Person(study).start(), range(20))
    turned_away = [person for person in people if not person.texts]
    assert [person.heading for person in turned_away] == ["No more tasks are free"] * 5
    together(Person.work, people)
    assert list(labels_by_item().values()) == [3] * 5
    assert Label.objects.count() == 15
    assert not Participant.objects.filter(ending="").exists()


def test_one_page_sent_eight_times_at_once_stores_one_label():
    person = Person(StudyFactory()).start()
    address, data = person.filled(answers={"0-toxic": "yes"})

    def send(_):
        tab = Person(person.study)
        tab.client.cookies = person.client.cookies
        return tuple(tab.send((address, data)).texts)

    assert len(set(together(send, range(8)))) == 1
    assert Label.objects.count() == 1
    assert sum(Quota.objects.values_list("taken", flat=True)) == 2


def test_people_who_join_at_once_are_split_evenly_and_fill_both_arms():
    arms = {"a": "toxicity-plain", "b": "toxicity-plain"}
    study = StudyFactory(rows=texts(40), rubrics=arms, labels_per_item=2)
    people = together(lambda _: Person(study).start(), range(12))
    assert Counter(person.participant.arm.name for person in people) == {"a": 6, "b": 6}
    assert len({person.participant.rater.name for person in people}) == 12
    for seen in together(Person.work, people):
        assert len(seen) == len(set(seen))
    assert list(labels_by_item().values()) == [2] * 80


def test_excluding_someone_while_everyone_works_keeps_the_count_right():
    study = StudyFactory(rows=texts(20), labels_per_item=2)
    people = [Person(study).start().answer(toxic="no") for _ in range(4)]
    careless = people[0].participant
    jobs = [person.work for person in people] + [lambda: exclusion.exclude(careless)] * 2
    together(lambda job: job(), jobs)
    for _ in range(2):
        Person(study).start().work()
    assert list(labels_by_item().values()) == [2] * 20
    assert set(Quota.objects.values_list("taken", flat=True)) == {2}
