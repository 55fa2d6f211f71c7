"""A scripted annotator, who knows only what the pages show and runs no JavaScript."""

from bs4 import BeautifulSoup
from django.test import Client

from annotation.models import Participant


class Person:
    def __init__(self, study):
        self.study = study
        self.client = Client(enforce_csrf_checks=True)
        self.open(study.entry_path)

    def open(self, path=None):
        return self.show(self.client.get(path or self.study.entry_path, follow=True))

    def show(self, response):
        assert response.status_code == 200, response.status_code
        self.html = response.content.decode()
        self.main = BeautifulSoup(self.html, "html.parser").main
        return self

    def start(self):
        """Consent, and pass the guidelines."""
        self.press()
        return self.press() if self.heading == "Guidelines" else self

    def filled(self, button=None, answers=None):
        """The address and the data that pressing a button would send. Default: the first one."""
        form = self.main.form
        data = {tag["name"]: tag.get("value", "") for tag in form.select("input[type=hidden]")}
        for tag in form.select("input[checked]"):
            data.setdefault(tag["name"], []).append(tag["value"])
        buttons = form.select("button[type=submit]")
        [pressed] = [b for b in buttons if b["value"] == button] if button else buttons[:1]
        return form["action"], data | (answers or {}) | {pressed["name"]: pressed["value"]}

    def send(self, request):
        return self.show(self.client.post(*request, follow=True))

    def press(self, button=None, answers=None):
        return self.send(self.filled(button, answers))

    def answers(self, choose):
        """`choose` takes an entry's text, and gives its answers by question."""
        return {
            f"{index}-{name}": value
            for index, text in enumerate(self.texts)
            for name, value in choose(text).items()
        }

    def answer(self, **answers):
        """Give every entry of the page the same answers."""
        return self.press(answers=self.answers(lambda text: answers))

    def work(self, choose=lambda text: {"toxic": "no"}):
        """Answer until the last page, and return the first text of each page."""
        seen = []
        while self.main.form:
            seen += self.texts[:1]
            self.press(answers=self.answers(choose))
            assert not self.main.select(".error"), self.main.select(".error")
        return seen

    @property
    def heading(self):
        return self.main.h1.text

    @property
    def texts(self):
        """The last field of each entry on the page."""
        return [entry.select(".text")[-1].text for entry in self.main.select("[data-entry]")]

    @property
    def participant(self):
        return Participant.objects.get(key=self.client.cookies["rubricate_participant"].value)
