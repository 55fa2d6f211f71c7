"""Simulated annotators who work over HTTP without JavaScript, and do what an error page says."""

import html
import json
import random
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.test_stack.stack import eventually

PEOPLE, ITEMS, SECONDS_TO_THINK = 50, 5000, 1.5
TEXT = "Confidential words"
HIDDEN = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')


def write_items(path, n):
    path.write_text("id,text\n" + "".join(f"{i},{TEXT} {i}\n" for i in range(n)))


def create_study(site, name, *options, items=ITEMS, **settings):
    write_items(site.folder / "items.csv", items)
    arms = [{"name": "plain", "rubric": "toxicity-plain"}]
    study = {"name": name, "items": {"file": "items.csv"}, "arms": arms, **settings}
    (site.folder / "study.yaml").write_text(json.dumps(study))
    return json.loads(site.run("rubricate", "study", "create", "study.yaml", "--json", *options))


def fields_of(page):
    return {name: html.unescape(value) for name, value in HIDDEN.findall(page)}


class Researcher:
    def __init__(self, site):
        self.http, self.link = site.client(), site.run("rubricate", "researcher", "link").strip()
        self.http.get(self.link).raise_for_status()

    def delete(self, study):
        token = {"X-CSRFToken": self.http.cookies["rubricate_csrf"]}
        page = self.http.post(f"/studies/{study}/delete/", data={"name": study}, headers=token)
        assert "is deleted" in page.text


class Crowd:
    def __init__(self, site, name):
        self.site, self.name = site, name
        self.entry_path = create_study(site, name, "--open")["entry_path"]
        self.acknowledged = [[] for _ in range(PEOPLE)]
        self.turned_back = Counter()  # by person
        self.stopping, self.giving_up, self.working = threading.Event(), threading.Event(), []

    @contextmanager
    def at_work(self):
        with ThreadPoolExecutor(PEOPLE) as pool:
            self.working = [pool.submit(self._work, person) for person in range(PEOPLE)]
            try:
                self.each_saves()
                yield self
                self.stopping.set()
                self._until(lambda: all(person.done() for person in self.working))
            finally:
                self.stopping.set()
                self.giving_up.set()

    def each_saves(self):
        before = list(map(len, self.acknowledged))
        self._until(lambda: all(map(int.__gt__, map(len, self.acknowledged), before)))

    def each_is_turned_back(self):
        self.turned_back.clear()
        self._until(lambda: len(self.turned_back) == PEOPLE)

    def _until(self, condition):
        def look():
            met = condition()
            for person in self.working:
                if person.done():
                    person.result()  # raises what stopped them
            return met

        eventually(look)

    def _work(self, person):
        rng = random.Random(person)
        with self.site.client() as http:
            page = http.get(self.entry_path).raise_for_status().text
            for action in ("agree", "begin"):
                page = self._press(person, http, page, {"action": action})
            while not self.stopping.wait(rng.uniform(0, 2 * SECONDS_TO_THINK)):
                [item], answer = re.findall(rf"{TEXT} (\d+)", page), rng.choice(["yes", "no"])
                page = self._press(person, http, page, {"action": "save", "0-toxic": answer})
                self.acknowledged[person].append((item, answer))

    def _press(self, person, http, page, answers):
        [address] = re.findall(r'<form method="post" action="([^"]+)"', page)
        data = fields_of(page) | answers
        while True:
            try:
                response = http.post(address, data=data)
            except httpx.TransportError:  # the browser's own error page, whose reload sends again
                assert self.site.url.startswith("http:"), "The proxy should have answered."
            else:
                if response.status_code == 200:
                    return response.text
                if "Not saved yet" in response.text:
                    assert fields_of(response.text) == data
                else:
                    assert "then reload this page" in response.text, response.status_code
            self.turned_back[person] += 1
            assert not self.giving_up.wait(SECONDS_TO_THINK)

    def check_stored(self):
        """Every row counts, so a second revision of a label would show too."""
        rows = self.site.sql(
            "SELECT l.rater_id, i.key, CAST(l.answers AS text) FROM annotation_label l"
            " JOIN annotation_item i ON i.id = l.item_id"
            " JOIN annotation_labelset ls ON ls.id = l.label_set_id"
            f" JOIN annotation_study s ON s.id = ls.study_id WHERE s.slug = '{self.name}'"
            " ORDER BY l.sequence"
        )
        stored = {}
        for rater, item, answers in rows:
            stored.setdefault(rater, []).append((item, json.loads(answers)["toxic"]))
        assert sorted(stored.values()) == sorted(self.acknowledged)
        return len(rows)
