import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Upload
from console.api import tables
from tests.factories import StudyFactory, texts, threads
from tests.test_api.helpers import label_rows, script_for
from tests.workers import run_jobs


@pytest.fixture
def draft():
    return script_for(StudyFactory(opened=False))


def keys(api):
    return [item["item"] for item in sorted(api.all("items/"), key=lambda item: item["row"])]


def test_rows_replace_the_items_and_keep_their_ids(draft):
    body = '{"rows": [{"id": 1.10, "text": "a", "n": null}, {"id": "007", "text": "NA 🙂\\n="}]}'
    job = draft.finish("put", "items/", body, content_type="application/json")
    assert (job["done"], job["total"], keys(draft)) == (2, 2, ["1.10", "007"])
    [item] = draft.all("items/", item="007")
    assert item["fields"] == {"text": "NA 🙂\n="}
    assert draft.get(f"items/{item['item_id']}/") == item


def test_rows_can_be_threads():
    api = script_for(StudyFactory(opened=False, rubrics={"a": "reply-sentiment"}, rows=threads(1)))
    api.finish("put", "items/", {"rows": threads(2)})
    assert [item["task"] for item in api.all("items/")] == [1] * 4 + [2] * 4


def test_a_file_comes_with_its_choices_in_a_form(draft):
    form = {
        "file": SimpleUploadedFile("tweets.csv", b"nr,tweet,class\n01,Hi,2\n02,Go away,0\n"),
        "id": "nr",
        "fields": json.dumps({"text": "tweet"}),
        "imported_labels": json.dumps(
            {"name": "old", "column": "class", "outcome": "toxic", "map": {"0": 1, "2": 0}}
        ),
    }
    draft.finish("put", "items/", form, format="multipart")
    labels = {label["item"]: label["values"] for label in draft.all("labels/")}
    assert labels == {"01": {"toxic": 0}, "02": {"toxic": 1}}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"rows": [*texts(3), {"id": "t1", "text": "a"}]}, "row 4: the id “t1” is already used"),
        ({"rows": [{"tweet": "a"}]}, "no column for the rubric's field “text”"),
        ({"rows": [{"text": "a"}, {"text": "\0"}]}, "rows[1].text: Remove the character U+0000"),
        ({"rows": []}, "rows: List should have at least 1 item"),
        ({"file": "items.csv"}, "file:"),
        ({}, "Send either “rows”"),
    ],
)
def test_bad_items_change_nothing(draft, body, cause):
    assert cause in draft.refusal("put", "items/", body)
    assert len(keys(draft)) == 5
    assert not Upload.objects.exists()


def test_the_mistake_of_a_large_table_is_in_its_job(draft, monkeypatch):
    monkeypatch.setattr(tables, "CHECKED_AT_ONCE", 10)
    job = draft.send("put", "items/", {"rows": texts(2) * 2}, 202)
    run_jobs()
    job = draft.get(job["url"])
    assert (job["state"], job["active"], len(keys(draft))) == ("failed", False, 5)
    assert "row 3" in job["message"]


def test_a_cancelled_import_leaves_the_items(draft):
    job = draft.send("put", "items/", {"rows": texts(2)}, 202)
    assert draft.post(f"jobs/{job['id']}/cancel/")["state"] == "cancelled"
    run_jobs()
    assert len(keys(draft)) == 5
    assert [each["id"] for each in draft.all("jobs/", state="cancelled")] == [job["id"]]


def test_an_open_study_keeps_its_items(api):
    assert "Labelling has begun" in api.refusal("put", "items/", {"rows": texts(2)})


def test_labels_come_as_rows_once_and_can_be_removed(api):
    body = {"name": "crowd", "rows": label_rows((1, 0), ("yes", None))}
    for _ in range(2):
        api.finish("post", "labels/", body)
    [found] = api.all("label-sets/", source="import")
    assert (found["name"], found["origin"]["n_labels"]) == ("crowd", 3)
    labels = api.all("labels/", label_set=found["id"])
    given = sorted((label["item"], label["rater"], label["values"]["toxic"]) for label in labels)
    assert given == [("t0", "R001", 1), ("t0", "R002", 0), ("t1", "R001", 1)]
    api.delete(f"label-sets/{found['id']}/")
    assert api.all("labels/") == []


def test_labels_come_as_a_wide_file(api):
    file = SimpleUploadedFile("wide.csv", b"item,ann,bob\nt0,1,0\nt1,0,0\n")
    form = {"file": file, "raters": ["ann", "bob"], "keep_names": "true"}
    api.finish("post", "labels/", form, format="multipart")
    assert [label["values"] for label in api.all("labels/", rater="bob")] == [{"toxic": 0}] * 2


def test_one_bad_label_stops_all(api):
    detail = api.refusal("post", "labels/", {"rows": label_rows((1, 0), (1, "maybe"))})
    assert "row 4" in detail
    assert "“maybe”" in detail
    assert api.all("labels/", all=True) == api.all("jobs/") == []


def test_the_labels_of_an_arm_are_not_removed(study, api):
    api.delete(f"label-sets/{study.arms.get().label_set_id}/", 400)
