"""Requests that are too large, and too many."""

import io
import json
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts import tokens
from accounts.researchers import sign_in_path
from annotation.models import Label, Participant
from rubricate.limits import allowance
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_limits.capped import run_capped
from tests.test_recruitment.helpers import Visitor, make_study

COMMENTED = """\
name: commented
questions:
  - {name: signs, type: checklist, rows: [a, b, c]}
  - {name: why, type: text}
  - {name: marks, type: spans}
"""
# The body is endless, and counts what is taken from it.
SEND_EACH = """
import json, sys
from rubricate.bootstrap import start_django
start_django()
from django.test import Client
from accounts.models import User
from rubricate.wsgi import application

class Body:
    taken = 0
    def read(self, size):
        self.taken += size
        return b"a" * size
    readline = read

(client := Client()).force_login(User.objects.create(username="ann"))
session = f"rubricate_session={client.cookies['rubricate_session'].value};"
for signed_in, path, kind, size in json.loads(sys.argv[1]):
    environ = {
        "REQUEST_METHOD": "POST", "PATH_INFO": path, "HTTP_HOST": "localhost",
        "CONTENT_TYPE": kind, "CONTENT_LENGTH": str(size), "wsgi.url_scheme": "http",
        "HTTP_COOKIE": session * signed_in + "rubricate_csrf=" + "a" * 32,
        "wsgi.input": (body := Body()),
    }
    response = application(environ, lambda *_: None)
    print(json.dumps([response.status_code, body.taken, response.text]))
"""
FILE, FORM = "multipart/form-data; boundary=b", "application/x-www-form-urlencoded"


def test_a_large_body_is_refused_before_any_of_it_is_read(tmp_path):
    cases = {
        (True, "/studies/new/", FILE, 3 * 2**30): "The upload has 3 GiB, and the most is 1 GiB",
        (True, "/studies/new/", FORM, 11 * 2**20): "holds 11 MiB, and the most is 10 MiB",
        (True, "/s/any/work/", FILE, 11 * 2**20): "the most is 10 MiB",
        (False, "/studies/new/", FILE, 11 * 2**20): "You are signed out",
        (False, "/s/any/", FILE, 2**40): "the most is 10 MiB",
        (False, "/prolific/webhook/", "application/json", 2**30): "the most is 10 MiB",
        (True, "/api/studies/", FILE, 2**31): "The request is larger than 1 GiB",
    }
    strangers = [(False, f"/api/{path}", FILE, 2**29) for path in ("studies/", "schema/", "docs/")]
    done = run_capped(SEND_EACH, tmp_path, json.dumps([*cases, *strangers]))
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(status // 100, taken) for status, taken, _ in results[len(cases) :]] == [(4, 0)] * 3
    for words, (status, taken, page) in zip(cases.values(), results, strict=False):
        assert (status, taken) == (413, 0)
        assert words in page


def test_what_an_annotator_types_has_limits(db):
    person = Person(StudyFactory(rubrics={"a": COMMENTED})).start()
    assert "at most 2,000 characters" in person.answer(why="a" * 2**22).main.text
    assert "There is no row “aaa" in person.answer(signs="a" * 2**22).main.text
    assert "at most 500 passages" in person.answer(**{"marks-words": "Text\n" * 501}).main.text
    assert (
        "at most 20,000 characters in" in person.answer(**{"marks-words": "a" * 20_001}).main.text
    )
    assert "each row that applies once" in person.answer(signs=["A"] * 1_001).main.text
    crowded = person.client.post(*person.filled(answers={"0-signs": ["a"] * 10_001}))
    assert (crowded.status_code, b"too many fields" in crowded.content) == (400, True)
    assert not Label.objects.exists()


def test_a_form_that_is_cut_off_stores_nothing(db):
    person = Person(StudyFactory(rubrics={"a": COMMENTED})).start()
    address, data = person.filled(answers={"0-signs": ["a"]})
    data.pop("0-why", None)
    body = urlencode(data | {"0-why": "It is not toxic"}, doseq=True).encode()
    came = {"wsgi.input": io.BytesIO(body.removesuffix(b"+toxic"))}
    assert person.client.post(address, body, FORM, **came).status_code == 400
    person.client.post(address, body, FORM)
    assert Label.objects.get().answers["why"] == "It is not toxic"


@pytest.fixture
def clock(monkeypatch):
    """Stands still until it is moved."""

    class Clock:
        now = 1000.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(allowance, "time", stopped := Clock())
    return stopped


@pytest.fixture
def allow(settings):
    def allow(name, at_once, a_minute=60):
        settings.RATE_LIMITS = settings.RATE_LIMITS | {name: (at_once, a_minute)}

    return allow


def same_process(person, address="127.0.0.1"):
    """Another browser. Each test client would otherwise be a web process of its own."""
    client = Client(enforce_csrf_checks=True, REMOTE_ADDR=address)
    client.handler = person.client.handler
    return client


def consent(person, address="127.0.0.1"):
    client = same_process(person, address)
    form = BeautifulSoup(client.get(person.study.entry_path).content, "html.parser").form
    return client.post(form["action"], {tag["name"]: tag["value"] for tag in form("input")})


def test_the_defaults_admit_a_class_and_a_script(db, clock):
    script = Person(StudyFactory(rows=texts(300))).start()
    assert {consent(script).status_code for _ in range(200)} == {302}
    assert len(script.work()) == 300


def test_joins_are_limited_by_address_and_by_study(db, clock, allow):
    allow("joins from an address", 2, a_minute=10)
    allow("joins", 6)
    person = Person(StudyFactory())
    addresses = ["10.0.0.1", "::ffff:10.0.0.1", "10.0.0.1"]
    addresses += ["2001:db8::1", "2001:db8::2", "2001:db8::3"]
    addresses += ["2001:db8:0:1::1", "10.0.0.2", "10.0.0.3"]
    assert [consent(person, each).status_code for each in addresses] == [302, 302, 429] * 3
    assert Participant.objects.count() == 6
    refusal = consent(person, "10.0.0.1")
    assert refusal["Retry-After"] == "6"
    assert "Too many people have joined this study at once" in refusal.text
    clock.now += 6
    assert consent(person, "10.0.0.1").status_code == 302


def test_joins_from_prolific_count_too(db, clock, allow):
    allow("joins from an address", 1)
    first = Visitor(make_study()).start()
    second = Visitor(first.study, client=same_process(first))
    assert second.client.post(*second.filled()).status_code == 429
    assert Visitor(first.study, first.link, same_process(first)).texts == first.texts


def test_answers_outlive_a_refusal_without_javascript(db, clock, allow):
    allow("person", 2)
    person = Person(StudyFactory(rubrics={"a": COMMENTED})).start()
    answers = {"0-signs": ["a", "c"], "0-why": '"><b>Two\nlines'}
    refusal = person.client.post(*(request := person.filled(answers=answers)))
    assert (refusal.status_code, Label.objects.count()) == (429, 0)
    again = {}
    for tag in BeautifulSoup(refusal.content, "html.parser").main.form("input"):
        again.setdefault(tag["name"], []).append(tag["value"])
    clock.now += int(refusal["Retry-After"])
    assert person.send((request[0], again)).heading == "1 of 5 done"
    assert Label.objects.get().answers == {
        "signs": ["a", "c"],
        "why": answers["0-why"],
        "marks": [],
    }


def test_answers_outlive_a_refusal_in_the_browser(page, monkeypatch):
    page.goto(StudyFactory().entry_path)
    page.get_by_role("button").first.click()
    page.locator("button[value=begin]").click()
    page.get_by_role("radio").first.check()
    with monkeypatch.context() as used_up:  # the live server has read its settings long ago
        used_up.setattr(allowance.Allowance, "take", lambda *_: 1)
        with page.expect_response(lambda r: r.status == 429 and r.url.endswith("work/")):
            page.get_by_role("button", name="Save and continue").click()
        assert not Label.objects.exists()
    page.get_by_role("heading", name="1 of 5 done").wait_for()
    assert Label.objects.get().values == {"toxic": 0}


def test_a_flood_with_made_up_cookies_stops_nobody_who_is_at_work(db, clock, allow):
    allow("address", 10)
    person = Person(StudyFactory()).start()
    flood, statuses = same_process(person), []
    for number in range(12):
        flood.cookies["rubricate_participant"] = f"made{number % 2}up"
        with CaptureQueriesContext(connection) as queries:
            response = flood.get(f"{person.study.entry_path}work/", headers={"HX-Request": "true"})
        statuses.append(response.status_code)
    assert (statuses, len(queries)) == ([200] * 7 + [429] * 5, 0)
    assert len(person.work()) == 5
    assert same_process(person, "10.0.0.1").get(person.study.entry_path).status_code == 200
    (researcher := same_process(person)).force_login(person.study.owner)
    assert researcher.get("/").status_code == 200


def test_researchers_and_sign_ins_are_counted(db, client, clock, allow):
    allow("person", 2)
    allow("sign-ins from an address", 1)
    assert client.post("/sign-in/").status_code == 200
    refusal = client.post("/sign-in/", {"password": "a secret"})
    assert (refusal.status_code, "a secret" in refusal.text) == (429, False)
    client.force_login(StudyFactory().owner)
    assert [client.get("/").status_code for _ in range(3)] == [200, 200, 429]


def test_a_flood_of_sign_ins_spares_a_known_browser(db, client, clock, allow):
    allow("address", 2)
    client.get(sign_in_path(StudyFactory().owner))
    client.post("/sign-out/")
    (flood := Client()).handler = client.handler
    flood.cookies["rubricate_browser"] = "made:up"
    assert [flood.post("/sign-in/").status_code for _ in range(2)] == [200, 429]
    assert client.post("/sign-in/").status_code == 200


def test_the_api_counts_strangers_by_address_and_spares_those_at_work(db, client, clock, allow):
    allow("address", 3)
    token = tokens.issue(user := StudyFactory().owner, "script")

    def ask(secret, path="/api/studies/"):
        return client.get(path, headers={"Authorization": f"Bearer {secret}"})

    assert [ask(token).status_code for _ in range(5)] == [200] * 5
    assert [ask("made-up", "/api/none/").status_code, ask("made-up").status_code] == [404, 401]
    with CaptureQueriesContext(connection) as queries:
        refusal = ask("made-up")
    assert (refusal.status_code, refusal["Retry-After"], len(queries)) == (429, "1", 0)
    assert "Too many" in refusal.json()["detail"]
    assert ask(token).status_code == 200
    tokens.revoke(user, "script")
    assert [ask(token).status_code for _ in range(2)] == [401, 429]
    client.force_login(user)
    assert client.get("/api/studies/").status_code == 200


def test_the_limits_add_no_query_to_a_save(db, settings):
    def queries_of_a_save():
        person = Person(StudyFactory()).start().answer(toxic="no")
        with CaptureQueriesContext(connection) as queries:
            person.answer(toxic="no")
        return len(queries)

    with_limits = queries_of_a_save()
    settings.MIDDLEWARE = [each for each in settings.MIDDLEWARE if "Limits" not in each]
    assert with_limits == queries_of_a_save()


def test_counts_take_bounded_memory(monkeypatch):
    monkeypatch.setattr(allowance, "MOST_KEYS", 3)
    counts = allowance.Allowance(1, 1)
    for key in "abacad":
        counts.take(key)
    assert [key in counts for key in "abcd"] == [True, False, True, True]
    assert counts.take("a") > 0
