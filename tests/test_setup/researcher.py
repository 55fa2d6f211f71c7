"""A scripted researcher, who knows only what the pages show and runs no JavaScript."""

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation.models import Study
from tests.workers import run_jobs

OWN_RUBRIC = """\
name: My / tone
questions:
  - {name: tone, type: choice, prompt: How does it sound?, options: [warm, cold]}
"""


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def contents(study):
    study.refresh_from_db()
    return list(study.items().order_by("pk").values_list("key", "task", "fields", "hidden"))


def imported_values(study):
    study.refresh_from_db()
    labels = study.label_sets().get(kind="import").labels
    return dict(labels.values_list("item__key", "values"))


class Researcher:
    def __init__(self, user):
        self.user, self.client = user, Client(enforce_csrf_checks=True)
        self.client.force_login(user)

    def open(self, path):
        return self.show(self.client.get(path, follow=True))

    def visit(self, study, page=""):
        return self.open(f"/studies/{study.slug}/{page}")

    def show(self, response):
        assert response.status_code == 200, response.status_code
        self.path = response.request["PATH_INFO"].encode("latin-1").decode()
        self.main = BeautifulSoup(response.content, "html.parser").main
        return self

    @property
    def text(self):
        return " ".join(self.main.get_text(" ").split())

    def field(self, label):
        [found] = [tag for tag in self.main.select("label") if tag.text.strip() == label]
        return self.main.find(id=found["for"])

    def value(self, label):
        return _value(self.field(label))

    def press(self, button, entries=None):
        """`entries` are by label, or else by name. An option is picked by its text or value."""
        [pressed] = [b for b in self.main("button") if button in (b.text, b.get("aria-label"))]
        form = pressed.find_parent("form")
        inputs = form.select("input:not([type=file]), select, textarea")
        data = {tag["name"]: _value(tag) for tag in inputs}
        for label, value in (entries or {}).items():
            tag = form.find(attrs={"name": label}) or self.field(label)
            option = tag.find("option", string=value) if tag.name == "select" else None
            data[tag["name"]] = option["value"] if option else value
        if pressed.get("name"):
            data[pressed["name"]] = pressed["value"]
        address = pressed.get("formaction") or form.get("action") or self.path
        send = self.client.post if form["method"] == "post" else self.client.get
        referer = {"Referer": f"http://testserver{self.path}"}
        return self.show(send(address, data, follow=True, headers=referer))

    def create(self, name="Tweets", rubric="toxicity-plain", **entries):
        entries |= {"Name of the study": name, "arm1-rubric": rubric}
        self.open("/studies/new/").press("Create, and add items", entries)
        return Study.objects.of(self.user).filter(name=name).first()

    def upload(self, name, content):
        return self.press("Upload", {"file": file(name, content)})

    def run_import(self, entries=None):
        self.press("Import", entries)
        run_jobs()
        return self.open(self.path)


def _value(tag):
    if tag.name == "select":
        return (tag.select_one("[selected]") or tag.option)["value"]
    return tag.text if tag.name == "textarea" else tag.get("value", "")
