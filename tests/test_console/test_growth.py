"""A page's queries don't grow with the study. The studies and addresses are the benchmark's."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation import bulk
from annotation.models import Assignment
from benchmarks.large.addresses import addresses
from benchmarks.large.building import build_study, texts_in
from tests.factories import StudyFactory, UserFactory
from tests.people import Person
from tests.test_console.pages import signed_in


def count_queries(client, study):
    counts = {}
    for name, path in addresses(study)[0].items():
        if client.get(path).status_code == 200:  # which also computes and stores a report
            with CaptureQueriesContext(connection) as captured:
                client.get(path).getvalue()
            counts[name] = len(captured)
    return counts


@pytest.mark.django_db
def test_no_page_or_endpoint_takes_more_queries_for_more_data(tmp_path):
    owner, texts = UserFactory(), texts_in(None)
    client = signed_in(owner)
    few = count_queries(client, build_study(tmp_path, "few", owner, 30, 9, texts))
    many = count_queries(client, build_study(tmp_path, "many", owner, 150, 60, texts))
    assert len(few.keys() & many.keys()) > 70
    assert {name: (n, many[name]) for name, n in few.items() if many.get(name, 0) > n} == {}


def test_long_work_leaves_sqlite_to_those_who_have_a_page_open(transactional_db, monkeypatch):
    def pauses():
        monkeypatch.setattr(bulk.time, "sleep", (slept := []).append)
        with bulk.turn():
            assert connection.in_atomic_block
        return len(slept)

    assert pauses() == 0
    Person(StudyFactory()).start()
    assert pauses() == (connection.vendor == "sqlite")
    with transaction.atomic():  # the lock would stay held
        assert pauses() == 0
    Assignment.objects.update(expires_at=timezone.now())
    assert pauses() == 0
