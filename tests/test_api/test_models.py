import io
import zipfile

import pytest

from tests.factories import StudyFactory
from tests.test_api.helpers import Script, script_for
from tests.test_estimators import helpers as threads
from tests.test_training.classifying import labelled_study, rows
from tests.workers import run_jobs


def test_a_classifier_is_trained_and_rates_another_study():
    study = labelled_study()
    api = script_for(study)
    started = api.post("trained-models/", 202, labels="original", outcome="toxic", held_out=0.3)
    path = f"trained-models/{started['id']}/"
    assert api.post(f"{started['job']['url']}cancel/")["state"] == "cancelled"
    assert api.post(f"{path}resume/", 202)["job"]["active"]
    run_jobs()
    figures = api.get(path)["summary"]
    assert figures["accuracy"] > 0.9 > figures["baseline_accuracy"]
    assert zipfile.ZipFile(io.BytesIO(api.get(f"{path}model.zip"))).namelist()

    theirs = script_for(StudyFactory())
    theirs.post("classifiers/", 404, trained=started["id"])
    other = Script(study.owner, StudyFactory(owner=study.owner, rows=rows(10, start=200)))
    rater = f"classifiers/{other.post('classifiers/', 202, trained=started['id'])['id']}/"
    run_jobs()
    assert len(other.all("labels/", label_set=other.get(rater)["label_set"])) == 10
    other.delete(rater)
    api.delete(path)
    assert other.all("labels/") == api.all("classifiers/") == api.all("trained-models/") == []


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("trained-models/", {"labels": "plain", "outcome": "toxic", "base_model": "."}),
        ("classifiers/", {"pretrained": ".", "outcome": "toxic"}),
        ("estimators/", {"method": "sbert", "model": "."}),
    ],
)
def test_only_a_model_that_the_operator_lists_is_loaded(api, path, body):
    assert "is not among this server's" in api.refusal("post", path, body)


def test_an_estimator_is_trained_and_asked(standin):
    api = script_for(threads.labelled(standin))
    path = f"estimators/{api.post('estimators/', 202, method='tfidf')['id']}/"
    run_jobs()
    assert api.get(path)["ready"]
    assert len(api.get("reports/estimates/")["figures"]["estimators"]) >= 1

    def ponos(comment):
        asked = api.post("estimates/", 202, fields={"comment": comment})
        run_jobs()
        return api.get(asked["url"])["results"][0]["ponos"]

    assert ponos("What a stupid idiot") > 0.5 > ponos("What a wonderful friend")
    api.delete(path)
    assert api.all("estimators/") == []
