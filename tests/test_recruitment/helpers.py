import re
from datetime import timedelta
from urllib.parse import urlencode, urlsplit

from bs4 import BeautifulSoup
from django.db.models import F
from django.test import Client
from django.urls import reverse

from annotation.models import Participant
from recruitment import following
from recruitment.models import Listing
from recruitment.rights import let_spend
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.prolific_standin import PROJECT, new_id
from tests.workers import run_jobs

TWO_ARMS = {"quick": "toxicity-plain", "slow": "toxicity-plain"}
DRAFT = {
    "project": PROJECT,
    "name": "Rate short texts",
    "description": "Read <b>texts</b>.",
    "minutes": 10,
    "reward": "2.00",
    "places": 30,
    "warning": "sensitive",
}


def make_study(**options):
    defaults = {"rows": texts(20), "tasks_per_participant": 2}
    return StudyFactory(recruitment="prolific", **defaults | options)


def link_to(study, person=None, session=None):
    ids = {"PROLIFIC_PID": person or new_id(), "STUDY_ID": "c" * 24}
    return f"{study.entry_path}?{urlencode(ids | {'SESSION_ID': session or new_id()})}"


def careful(text):
    """Follows an attention check, and finds nothing else toxic."""
    return {"toxic": "yes" if re.search(r"“(Yes|Toxic)", text) else "no"}


def careless(text):
    return {"toxic": "no" if careful(text) == {"toxic": "yes"} else "yes"}


class Visitor(Person):
    """Someone who follows a link from Prolific."""

    def __init__(self, study, link=None, client=None):
        url = urlsplit(link or link_to(study))
        self.study, self.link = study, f"{url.path}?{url.query}"
        self.client = client or Client(enforce_csrf_checks=True)
        self.open(self.link)

    @property
    def code(self):
        shown = self.main.select_one("[data-code]")
        return shown and shown.text

    @property
    def code_kind(self):
        kinds = {code: kind for kind, code in Listing.of(self.study).codes.items()}
        return kinds[self.code] if self.code else None

    @property
    def submission(self):
        return self.participant.submission

    def finish(self, minutes=10, choose=careful):
        self.start().work(choose)
        took = timedelta(minutes=minutes)
        Participant.objects.filter(pk=self.participant.pk).update(joined_at=F("seen_at") - took)
        return self

    def withdraw(self):
        self.open(reverse("annotate:withdraw", args=[self.study.token]))
        data = {tag["name"]: tag["value"] for tag in self.main.select("input[type=hidden]")}
        return self.send((reverse("annotate:withdraw", args=[self.study.token]), data))


class Researcher:
    """At the study's Prolific tab."""

    def __init__(self, study, user=None):
        self.study, self.client = study, Client()
        self.client.force_login(user or study.owner)

    def url(self, name, *args):
        return reverse(f"prolific-{name}" if name else "prolific", args=[self.study.slug, *args])

    def get(self, name, *args, **query):
        return self.show(self.client.get(self.url(name, *args), query, follow=True))

    def post(self, name, /, *args, **data):
        return self.post_to(self.url(name, *args), data)

    def post_to(self, url, data):
        back = {"Referer": self.url("")}
        return self.show(self.client.post(url, data, follow=True, headers=back))

    def confirm(self, **data):
        """Send the page's form with its hidden fields."""
        return self.post_to(*self.filled(**data))

    def filled(self, **data):
        form = self.main.form
        for tag in form.select("input[type=hidden]"):
            data.setdefault(tag["name"], []).append(tag["value"])
        return form.get("action") or self.path, data

    def show(self, response):
        assert response.status_code == 200, response.status_code
        self.path, self.html = response.request["PATH_INFO"], response.content.decode()
        self.main = BeautifulSoup(self.html, "html.parser").main
        self.text = " ".join(self.main.text.split())
        return self

    @property
    def listing(self):
        return Listing.of(self.study)

    @property
    def pasted(self):
        return self.main.textarea.text.splitlines()

    @property
    def log(self):
        return list(self.listing.acts.order_by("pk").values_list("who", "what", "trouble"))


class Launched(Researcher):
    """With the study published on the stand-in."""

    def __init__(self, prolific, study=None, **draft):
        super().__init__(study or make_study())
        let_spend(self.study.owner, True)
        self.prolific = prolific
        self.post("draft", **DRAFT | draft).confirm()
        self.remote = prolific.studies[self.listing.remote_id]
        assert self.remote["status"] == "ACTIVE", self.text

    def arrive(self, person=None):
        remote = self.prolific.begin(self.remote["id"], person)
        visitor = Visitor(self.study, self.prolific.link(remote))
        visitor.remote = remote
        return visitor

    def completed(self, minutes=10, choose=careful):
        visitor = self.arrive().finish(choose=choose)
        self.prolific.complete(visitor.remote, visitor.code, minutes)
        return visitor

    def poll(self):
        following.start(self.listing)
        run_jobs()
        return self

    def approve_all(self):
        self.poll().get("approve").confirm()
        run_jobs()
        return self


def deliver(deliveries):
    return [
        Client().post(path, body, "application/json", headers=headers).status_code
        for path, body, headers in deliveries
    ]
