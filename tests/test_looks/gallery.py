"""Every page as it was served, in the states that need steps to reach as well."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from django.test import Client
from django.urls import resolve

from annotation.models import Study
from rubricate.demo import FOLDER, install_demo
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.test_annotation.test_safeguards import QUIZ, RIGHT, WRONG
from tests.test_estimators import helpers as estimators
from tests.test_recruitment.helpers import Launched, careless
from tests.test_teams.helpers import signed_in
from tests.test_teams.routes import ROUTES, STUDY
from tests.test_teams.test_every_route import ask
from tests.test_training import classifying
from tests.workers import run_jobs

REPLIES = {"arm": "reply-reaction"}
ERRORS = [
    *[(name, {}) for name in ("400", "403", "403_csrf", "404", "500")],
    ("413", {"upload": True, "size": "3 GB", "most": "2 GB"}),
    ("429", {"seconds": 5, "fields": [("action", "save")]}),
    ("500", {"sent": [("action", ["save"])]}),
]


class Page(NamedTuple):
    address: str
    html: str
    policy: str = ""


class Gallery:
    """Keeps a page once empty and once full, and again if it has a new template or class."""

    def __init__(self):
        self.pages, self.known = [], set()

    def add(self, response):
        if response.streaming or not response.content.lower().startswith(b"<!doctype html>"):
            return
        request, names = response.wsgi_request, [each.name for each in response.templates]
        page = BeautifulSoup(response.content, "html.parser")
        report = request.resolver_match and request.resolver_match.kwargs.get("page")
        marks = {(*names[:1], report, bool(page.select_one(".empty")), bool(page.table))}
        marks |= {name for name in names if name and not name.startswith("django/")}
        for tag in page.find_all(class_=True):
            marks |= {(tag.name, name) for name in tag["class"] if "-" not in name}
        if not marks <= self.known:
            self.known |= marks
            policy = response.get("Content-Security-Policy", "")
            self.pages.append(Page(request.get_full_path(), response.text, policy))


def crawl(client, start):
    """One page of each kind, of those under `start` that links lead to."""
    waiting, visits = [start], Counter()
    for address in waiting:
        match = resolve(urlsplit(address).path)
        visits[kind := (match.route, match.kwargs.get("page"))] += 1
        if visits[kind] == 1 and "." not in match.route:
            page = BeautifulSoup(client.get(address, follow=True).getvalue(), "html.parser")
            if page.select("main .job"):
                run_jobs()
                page = BeautifulSoup(client.get(address, follow=True).content, "html.parser")
            links = (urljoin(address, tag["href"]) for tag in page.select("a[href]"))
            waiting += [link for link in links if link.startswith(start) and "/export/" not in link]


def demo():
    install_demo(owner := UserFactory())
    client = signed_in(owner)
    client.get("/")
    for study in Study.objects.filter(is_demo=True).order_by("-pk"):
        crawl(client, f"/studies/{study.slug}/")
        client.get(f"/studies/{study.slug}/export/")


def every_route(world):
    for route, expected in ROUTES.items():
        for who in [who for who in ("stranger", "owner", "participant") if who in expected.get][:1]:
            if route != "api/schema/" and "." not in route:
                response = ask(world, who, "get", route)
                if response.status_code == 302:
                    world.client.get(response["Location"], follow=True)
    for who in ("adjudicator", "annotator"):
        ask(world, who, "get", "")
    ask(world, "adjudicator", "get", f"{STUDY}gold/ties/")
    ask(world, "stranger", "post", "sign-in/")


def setting_up():
    client = signed_in(owner := UserFactory())
    client.get("/")
    study = StudyFactory(owner=owner, opened=False)
    home = f"/studies/{study.slug}/"
    client.get(home)
    client.get(f"{home}settings/safeguards/")
    ratings = SimpleUploadedFile("ratings.csv", b"item,rater,toxic\nt0,ann,yes\nt1,ann,no\n")
    client.post(f"{home}items/labels/", {"file": ratings}, follow=True)
    client.post(f"{home}team/", {"role": "reader", "count": 2})
    Study.objects.filter(pk=study.pk).update(dataset=None)
    threads = StudyFactory(owner=owner, rows=estimators.rows(2), rubrics=REPLIES, opened=False)
    client.get(f"/studies/{threads.slug}/import/threads/")
    for path in ("", "reports/", "items/", "participants/", "gold/", "models/", "import/"):
        client.get(home + path)
    with (FOLDER / "posts.csv").open("rb") as file:
        client.post(f"{home}import/upload/", {"file": file}, follow=True)
    Client().get(study.entry_path)


def taking_part():
    care = {"blur": True, "support": "Call **a friend**."}
    study = StudyFactory(quality={"comprehension": QUIZ}, care=care, content_warning="Insults.")
    Person(study).press("decline")
    Person(study).press().press(answers=WRONG).press(answers=RIGHT).press("stop")
    Person(StudyFactory(rows=texts(2), rubrics={"arm": "toxicity-criteria"})).start().press()


def paying(prolific):
    researcher = Launched(prolific)
    researcher.completed(minutes=30)
    careless_one = researcher.completed(choose=careless)
    researcher.poll().get("review").get("submission", careless_one.submission.pk).get("")
    researcher.approve_all().get("pay").get("records")


def modelling(standin):
    study = estimators.labelled(standin)
    estimators.train(study, "tfidf")
    client = signed_in(study.owner)
    for path in ("estimators/", "estimators/try/", "estimates/"):
        client.get(f"/studies/{study.slug}/reports/{path}")
    study = classifying.labelled_study()
    classifying.train(study)
    crawl(signed_in(study.owner), f"/studies/{study.slug}/models/classifiers/")


def gather(monkeypatch, world, standin, prolific):
    gallery, request = Gallery(), Client.request

    def keeping(client, **environ):
        gallery.add(response := request(client, **environ))
        return response

    with monkeypatch.context() as patch:
        patch.setattr(Client, "request", keeping)
        modelling(standin)
        demo()
        paying(prolific)
        every_route(world)
        setting_up()
        taking_part()
    errors = [Page(f"/{name}", render_to_string(f"{name}.html", facts)) for name, facts in ERRORS]
    return gallery.pages + errors
