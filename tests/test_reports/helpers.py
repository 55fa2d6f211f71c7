import json

from bs4 import BeautifulSoup
from django.test import Client
from django.urls import reverse

from annotation.models import Label, LabelSet, Rater
from tests.workers import run_jobs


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
