import json

from bs4 import BeautifulSoup
from click.testing import CliRunner
from django.test import Client
from django.urls import reverse

from annotation.models import Label, Rater
from rubricate.cli import main
from tests.factories import StudyFactory, texts
from tests.workers import run_jobs

MOODS = """
name: moods
questions:
  - {name: mood, type: choice, options: [sad, calm, glad]}
"""


def vote(study, votes, *, label_set=None, outcome="toxic", **rater):
    """`votes` has, for each item in the file's order, each rater's value. None is no label."""
    label_set = label_set or study.arms.first().label_set
    for item, values in zip(study.items().order_by("row"), votes, strict=False):
        for n, value in enumerate(values, 1):
            if value is not None:
                name = f"{'simulated-' if rater.get('simulated') else 'P'}{n:03}"
                who, _ = Rater.objects.get_or_create(label_set=label_set, name=name, **rater)
                values = value if isinstance(value, dict) else {outcome: value}
                Label.objects.create(label_set=label_set, rater=who, item=item, values=values)
    study.touch()
    return study


def voted(votes, **settings):
    settings = {"labels_per_item": len(votes[0]), "rows": texts(len(votes))} | settings
    return vote(StudyFactory(**settings), votes)


def voted_on_moods(votes):
    study = StudyFactory(rows=texts(len(votes)), rubrics={"a": MOODS})
    return vote(study, [row.split() for row in votes], outcome="mood")


def command(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def seal(study, *options):
    result = command("gold", "seal", study.slug, "--json", *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


class Researcher:
    """Knows only what the pages show, and runs no JavaScript."""

    def __init__(self, study, user=None):
        self.study, self.client = study, Client()
        self.client.force_login(user or study.owner)

    def show(self, response):
        assert response.status_code == 200
        self.html, self.address = response.content.decode(), response.wsgi_request.get_full_path()
        self.main = BeautifulSoup(self.html, "html.parser").main
        self.text = " ".join(self.main.text.split())
        return self

    def open(self, address=None):
        address = address or reverse("study-gold", args=[self.study.slug])
        return self.show(self.client.get(address, follow=True))

    def click(self, words):
        href = next(a for a in self.main.select("a") if words in a.text)["href"]
        return self.open(self.address.partition("?")[0] + href if href[0] == "?" else href)

    def filled(self, words, data=None):
        button = next(b for b in self.main.select("button") if words in b.text)
        form = button.find_parent("form")
        tags = [*form.select("input[type=hidden], input[checked]"), button]
        sent = {tag["name"]: tag["value"] for tag in tags if tag.has_attr("name")}
        return form["action"], sent | (data or {})

    def send(self, request):
        return self.show(self.client.post(*request, follow=True))

    def press(self, words, **data):
        return self.send(self.filled(words, data))

    def answer(self, **answers):
        return self.press("Save", **{f"0-{name}": value for name, value in answers.items()})

    def seal(self, **data):
        self.open().press("Seal", **data)
        run_jobs()
        return self.open(self.address)

    def download(self, table, **query):
        return self.client.get(reverse("study-export-file", args=[self.study.slug, table]), query)

    def rows(self, table, **query):
        content = self.download(table, format="jsonl", **query).getvalue()
        return [json.loads(line) for line in content.splitlines()]

    def gold(self, **query):
        return [(row["label"], row["status"]) for row in self.rows("gold", **query)]
