import json
import random

from bs4 import BeautifulSoup
from click.testing import CliRunner
from django.test import Client
from django.urls import reverse

from annotation.models import Label, LabelSet, Rater
from rubricate.cli import main
from tests.factories import StudyFactory, texts
from tests.workers import run_jobs

BOTH = {"criteria": "toxicity-criteria", "plain": "toxicity-plain"}
SCALE = "{name: scale, questions: [{name: toxic, type: scale, prompt: How much, min: 0, max: 4}]}\n"


def give(study, name, values, *, label_set=None, outcome="toxic", status="counted", **rater):
    """Store a rater's values for the items in the file's order. None is no label."""
    label_set = label_set or study.arms.first().label_set
    rater, _ = Rater.objects.get_or_create(label_set=label_set, name=name, defaults=rater)
    sequence = rater.labels.count()
    Label.objects.bulk_create(
        Label(
            label_set=label_set,
            rater=rater,
            item=item,
            values=value if isinstance(value, dict) else {outcome: value},
            status=status,
            sequence=sequence,
        )
        for item, value in zip(study.items().order_by("row"), values, strict=False)
        if value is not None
    )
    study.touch()


def model_set(study, arm=None, name="a model"):
    arm = arm or study.arms.first()
    return LabelSet.objects.create(kind="model", name=name, study=study, arm=arm)


def imported_set(study, name="imported"):
    return LabelSet.objects.create(kind="import", name=name, study=study, outcome="toxic")


def crowd(study, label_set, accuracy, n_raters=6, seed=0):
    """Raters who are right that often. Returns their labels as (item, rater, label)."""
    rng, rows = random.Random(f"{label_set.name} {seed}"), []
    truths = [n % 2 for n in range(study.dataset.n_items)]
    for name in (f"R{n}" for n in range(n_raters)):
        labels = [truth if rng.random() < accuracy else 1 - truth for truth in truths]
        give(study, f"{label_set.name}-{name}", labels, label_set=label_set)
        rows += [(item, f"{label_set.name}-{name}", label) for item, label in enumerate(labels)]
    return rows


def two_arms(accuracies=(0.9, 0.7), n_items=20, n_raters=4, **settings):
    study = StudyFactory(rubrics=BOTH, rows=texts(n_items), **settings)
    for arm, accuracy in zip(study.arms.all(), accuracies, strict=True):
        crowd(study, arm.label_set, accuracy, n_raters)
    return study


def command(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def two_raters(yes_yes, yes_no, no_yes, no_no):
    pairs = [(1, 1)] * yes_yes + [(1, 0)] * yes_no + [(0, 1)] * no_yes + [(0, 0)] * no_no
    return list(zip(*pairs, strict=True))


class Reader:
    """The study's owner, on one of its reports. Downloads keep the choices of the last look."""

    def __init__(self, study, page="agreement"):
        self.client, self.query = Client(), {}
        self.client.force_login(study.owner)
        self.path = reverse("study-report", args=[study.slug, page])

    def look(self, **query):
        response = self.client.get(self.path, query)
        assert response.status_code == 200
        self.page, self.query = BeautifulSoup(response.content, "html.parser"), query
        return self

    def recompute(self, **query):
        self.client.post(self.path + "recompute/", query_params=query)
        run_jobs()
        return self.look(**query)

    def follow(self, selector):
        response = self.client.get(self.page.select_one(selector)["href"])
        self.page = BeautifulSoup(response.content, "html.parser")
        return self

    def text(self, selector):
        return " ".join(" ".join(tag.text for tag in self.page.select(selector)).split())

    def table(self, selector="#agreement"):
        return {
            " ".join(row.th.text.split()): [" ".join(td.text.split()) for td in row.select("td")]
            for row in self.page.select(f"{selector} tbody tr")
        }

    def file(self, name):
        response = self.client.get(self.path + name, self.query)
        assert response.status_code == 200
        return response.content

    def download(self):
        return json.loads(self.file("figures.json"))


def values(figures):
    return {key: estimate["value"] for key, estimate in figures["coefficients"].items()}
