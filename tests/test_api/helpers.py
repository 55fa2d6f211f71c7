import secrets

from rest_framework.test import APIClient

from accounts import tokens
from annotation.models import Label
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_gold.helpers import seal
from tests.test_llm_autolabel.helpers import connect, start, worked
from tests.workers import run_jobs
from training.distilling import starting
from training.distilling.plan import Plan


class Script:
    """Calls the API with a token. Paths are relative to the study, or with a slash to /api."""

    def __init__(self, user, study=None):
        self.user, self.slug = user, study and study.slug
        self.token = tokens.issue(user, secrets.token_hex())
        self.client = APIClient(enforce_csrf_checks=True)
        self.client.credentials(HTTP_AUTHORIZATION=f"Bearer {self.token}")

    def address(self, path):
        if path.startswith("http"):
            return path
        return f"/api{path}" if path.startswith("/") else f"/api/studies/{self.slug}/{path}"

    def send(self, method, path, data=None, status=200, **options):
        if method != "get" and "content_type" not in options:
            options.setdefault("format", "json")
        response = getattr(self.client, method)(self.address(path), data, **options)
        assert response.status_code == status, response.getvalue()
        is_json = response.get("Content-Type") == "application/json"
        return response.json() if is_json else response.getvalue()

    def get(self, path, status=200, **query):
        return self.send("get", path, query or None, status)

    def post(self, path, status=200, **data):
        return self.send("post", path, data, status)

    def delete(self, path, status=204):
        return self.send("delete", path, status=status)

    def refusal(self, method, path, data=None, status=400, **options):
        return self.send(method, path, data, status, **options)["detail"]

    def all(self, path, **query):
        page = self.get(path, **query)
        return page["results"] + (self.all(page["next"]) if page["next"] else [])

    def finish(self, method, path, data, **options):
        job = self.send(method, path, data, 202, **options)
        run_jobs()
        job = self.get(job["url"])
        assert job["state"] == "done", job
        return job


def script_for(study):
    return Script(study.owner, study)


def label_rows(*votes):
    """Each of `votes` has one item's labels, by rater."""
    return [
        {"item": f"t{item}", "rater": f"r{rater}", "label": label}
        for item, labels in enumerate(votes)
        for rater, label in enumerate(labels)
    ]


def busy_study(standin, size=3):
    """A study with something behind every address, and the ids that lead there."""
    study = StudyFactory(rows=texts(size), labels_per_item=2)
    Person(study).start().work()
    Person(study).start().work(lambda text: {"toxic": "yes"})
    run = worked(start(study, connect(standin)))
    rows = label_rows(*[(1, 1, 0)] * size)
    job = script_for(study).finish("post", "labels/", {"rows": rows, "name": "crowd"})
    seal(study, "--from", "crowd")
    arm = study.arms.get()
    model = starting.create(starting.find_teacher(study, "crowd"), "toxic", "tfidf", Plan())
    made = {"dataset": study.dataset, "name": "untrained"}
    classifier = study.classifiers.create(trained=model, outcome="toxic", fields=["text"], **made)
    estimator = study.estimators.create(method="tfidf", plan={}, **made)
    ids = {
        "rubrics": arm.rubric_id,
        "arms": arm.pk,
        "label-sets": study.label_sets().get(name="crowd").pk,
        "participants": arm.participants.first().pk,
        "runs": run.pk,
        "trained-models": model.pk,
        "classifiers": classifier.pk,
        "estimators": estimator.pk,
        "question": estimator.estimates.create(question="q", value=0.5).question,
        "jobs": job["id"],
        "slug": study.slug,
        "item_id": Label.objects.filter(label_set=arm.label_set).first().item_id,
        "label_set": arm.label_set_id,
        "outcome": "toxic",
        "number": 1,
        "page": "agreement",
        "name": "agreement",
        "ext": "csv",
        "table": "gold",
    }
    return study, ids


def arguments_for(template, names, ids):
    """An `id` is that of the collection before it."""
    parts = template.split("/")
    known = ids | {"id": next((ids[part] for part in parts if part in ids), None)}
    return {name: known[name] for name in names}
