import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation import searching
from annotation.models import LogEntry
from annotation.studies import copy_study
from console.api.routes import ROUTES
from console.api.urls import view_named
from llm_autolabel.models import Connection
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_api.helpers import arguments_for, busy_study, label_rows, script_for
from tests.test_gold.helpers import seal, vote, voted


@pytest.mark.parametrize("limit", [1, 2, 3, 7])
def test_pages_hold_every_row_once(limit):
    study = voted([(1, 0, 1)] * 4)
    api = script_for(study)
    api.finish("post", "labels/", {"rows": label_rows((1, 0), (0, 0), (1,))})
    for path, size in (("labels/", 17), ("items/", 4), ("label-sets/", 2)):
        whole = api.get(path)
        assert (len(whole["results"]), whole["next"]) == (size, None)
        assert api.all(path, limit=limit) == whole["results"]


@pytest.mark.parametrize("limit", [1, 3, 100])
def test_a_large_study_is_searched_by_stretches(monkeypatch, limit):
    api = script_for(StudyFactory(rows=texts(23)))
    whole = api.get("items/", q="number 1")["results"]
    assert len(whole) > 10
    monkeypatch.setattr(searching, "STRETCH", 4)
    assert api.all("items/", q="number 1", limit=limit) == whole
    first = api.get("items/", q="nowhere")
    assert (first["results"], bool(first["next"])) == ([], True)
    last = whole[-1]
    for only in ("item", "task"):
        found = api.get("items/", q="number 1", **{only: last[only]})
        assert found == {"next": None, "results": [last]}


def test_a_page_is_not_shifted_by_rows_that_go():
    study = voted([(1, 0)] * 3)
    api = script_for(study)
    whole, first = api.all("labels/"), api.get("labels/", limit=3)
    study.arms.get().label_set.labels.filter(
        pk__in=[row["id"] for row in first["results"]]
    ).delete()
    assert api.all(first["next"]) == whole[3:]


def test_the_next_page_is_at_the_public_address(api, settings):
    settings.PUBLIC_URL = "https://lab.example"
    following = api.get("items/", limit=1, q="text")["next"]
    assert following.startswith("https://lab.example/api/")
    assert "q=text" in following


def test_paging_is_logged_once_as_an_export(api):
    api.all("items/", limit=1)
    assert [str(entry) for entry in LogEntry.objects.all()] == [
        f"{api.user} exported items, by pages"
    ]


def test_filters():
    study = voted([(1, 0, 1), (0, 0, 0)])
    api = script_for(study)
    seal(study)
    counts = [
        len(api.all("labels/", **query))
        for query in (
            {},
            {"item": "t1"},
            {"item": "t1", "rater": "P002"},
            {"arm": "plain"},
            {"source": "model"},
            {"source": "gold"},
            {"since": "2000-01-01T00:00:00Z"},
            {"since": "2999-01-01T00:00:00Z"},
        )
    ]
    assert counts == [6, 3, 1, 6, 0, 2, 6, 0]
    assert [item["item"] for item in api.all("items/", q="NUMBER 1")] == ["t1"]
    assert [item["task"] for item in api.all("items/", task=2)] == [2]


def test_simulated_labels_and_those_of_a_copy_stay_out():
    study = vote(StudyFactory(), [(1,)], simulated=True)
    vote(copy_study(study, study.owner), [(1,)])
    api = script_for(study)
    assert api.all("labels/") == []
    assert [label["simulated"] for label in api.all("labels/", all=True)] == [True]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("raters=P001", "raters: Unknown key. Did you mean “rater”?"),
        ("rater=a&rater=b", "rater: Give it only once."),
        ("rater=%00", "U+0000"),
        ("arm=plane", "Did you mean “plain”?"),
        ("limit=1001", "limit: Input should be less than or equal to 1000."),
        ("cursor=1", "cursor: It belongs to another list."),
        ("cursor=abc", "cursor:"),
        (f"item_id={10**30}", "item_id:"),
        ("all=perhaps", "all:"),
        ("since=0001-01-01T00:00:00%2B10:00", "since:"),
    ],
)
def test_a_mistaken_filter_is_refused(api, query, cause):
    assert cause in api.refusal("get", f"labels/?{query}")


def test_query_counts_do_not_grow_with_the_data(standin):
    def counts(size):
        Connection.objects.update(origin="removed")
        study, ids = busy_study(standin, size)
        api, found = script_for(study), {}
        for n in range(size // 3):
            Person(StudyFactory(owner=study.owner, rows=texts(1))).start()
            Person(study).start()
            rows = label_rows(*[(0, 0)] * (n + 1))
            api.finish("post", "labels/", {"rows": rows, "name": f"set {n}"})
            seal(study, "--from", f"set {n}")
            api.post("trained-models/", 202, labels=f"set {n}", outcome="toxic")
            study.estimators.create(dataset=study.dataset, name=n, method="tfidf", plan={})
        for route, name, view in ROUTES:
            if hasattr(view_named(view).cls, "get") and name not in ("report-file", "weights"):
                arguments = arguments_for(route, re.findall(r":(\w+)>", route), ids)
                path = reverse(f"api:{name}", kwargs=arguments).removeprefix("/api")
                path = path.replace("gold.csv", "gold.csv?number=1")
                api.get(path)  # the first call counts the votes
                with CaptureQueriesContext(connection) as queries:
                    api.get(path)
                found[name] = len(queries)
        return found

    small = counts(3)
    assert counts(9) == small
    assert max(small.values()) < 20
