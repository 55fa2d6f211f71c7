"""Studies with markup in every text and name, and all that the product makes of them."""

import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
import zipfile
from collections import Counter
from html import unescape
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

import openpyxl
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from django.test import Client
from django.urls import resolve
from markdown_it import MarkdownIt

from annotation import exclusion
from annotation.models import Participant
from rubricate.cli import main
from tests.factories import StudyFactory, UserFactory
from tests.openai_standin import StandIn, completion
from tests.people import Person
from tests.workers import run_jobs

# A formula, HTML, an attribute's end, mathtext that can't be parsed, LaTeX, Markdown, a template.
MARK = r"""=1+1"'><x-mark x-mark>$\frac{$\input x%[l](x-mark)|{{7*7}}"""
TEXT = f"{MARK} </textarea></title></script><x-mark>\x1b]0;title\x07\x9b2J\r\nX-Mark: 1"
RUBRIC = {
    "name": MARK,
    "title": MARK,
    "guidelines": "<x-mark x-mark>\n\n[a](javascript:alert(1)) ![b](//x-mark.invalid/b.png)",
    "fields": [
        {"name": "comment", "label": MARK, "shared": True},
        {"name": "reply", "label": MARK},
    ],
    "questions": [
        {
            "name": "sentiment",
            "type": "choice",
            **dict.fromkeys(["prompt", "label", "help"], MARK),
            "options": [
                {"name": f"{MARK} {n}", "value": n, "description": MARK} for n in (-1, 0, 1)
            ],
        },
        {"name": "kind", "type": "choice", "options": [f"{MARK} a", f"{MARK} b"]},
        {
            "name": "signs",
            "type": "checklist",
            "rows": [{"name": "a", "points": 1, **dict.fromkeys(["label", "group", "kind"], MARK)}],
        },
        {"name": "marks", "type": "spans", "field": "reply"},
        {"name": "why", "type": "text"},
    ],
    "derived": [{"name": "points", "label": MARK, "points": "signs"}],
    "main_outcome": "kind",
    "examples": [
        {
            "fields": {"comment": MARK, "reply": MARK},
            "answers": {"sentiment": 0, "kind": f"{MARK} a"},
            "explanation": "<x-mark x-mark>",
        }
    ],
}
ROWS = [
    {
        "id": f"{MARK} {n}",
        "comment": f"{TEXT} {n}",
        "community": f"{MARK} {n % 2}",
        f"{MARK} score": n / 10,
        "replies": [{"id": f"{MARK} {n}.{k}", "reply": TEXT, MARK: k % 2} for k in range(2)],
    }
    for n in range(4)
]
MARKDOWN = MarkdownIt("commonmark").enable("table")


class Sweep:
    """Checks each output by its kind, and counts those in which the markup shows as text."""

    def __init__(self):
        self.showing = Counter()

    def check(self, kind, content):
        self.showing[kind] += "x-mark" in getattr(self, kind)(content)

    def html(self, content):
        page = BeautifulSoup(content, "html.parser")
        assert not page.select("x-mark, [x-mark], img[src^='//'], a[href^='javascript:']")
        return page.text

    def md(self, content):
        html = MARKDOWN.render(content.decode())
        assert '<a href="x-mark' not in html
        for table in BeautifulSoup(html, "html.parser")("table"):
            assert all(MARK in cell.text for cell in table(["td", "th"]) if "=1+1" in cell.text)
        return self.html(html)

    def tex(self, content):
        plain = re.sub(r"(?m)^%.*|\\[%$]|{%$", "", content.decode())
        assert not re.search(r"\\(frac|input)|%|<x-mark", plain)
        return plain

    def svg(self, content):
        picture = ElementTree.fromstring(content)
        assert not [each for each in picture.iter() if "x-mark" in f"{each.tag}{each.keys()}"]
        return "".join(picture.itertext()).replace("=1+1", "x-mark")  # long names are cut

    def pdf(self, content):
        assert content.startswith(b"%PDF")
        return ""

    def csv(self, content):
        cells = [
            cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row
        ]
        assert not [cell for cell in cells if cell.startswith("=")]
        return "".join(cells)

    def xlsx(self, content):
        cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active for cell in row]
        assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
        return "".join(str(cell.value) for cell in cells)

    def zip(self, content):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                assert re.fullmatch(r"[\w./-]+", name)
                self.file(name, archive.read(name))
        return ""

    def terminal(self, text):
        assert text.replace("\n", "").isprintable(), text
        return text

    def file(self, name, content):
        if (kind := name.rpartition(".")[2]) in ("md", "tex", "svg", "pdf", "csv", "xlsx", "zip"):
            self.check(kind, content)

    def response(self, response):
        assert response.status_code < 500
        assert "X-Mark" not in response
        if name := response.get("Content-Disposition"):
            assert re.fullmatch(r'attachment; filename="[\w.-]+"', name)
            self.file(name.strip('"'), response.getvalue())
        elif "svg" in response["Content-Type"]:
            self.check("svg", response.content)
        elif "html" in response["Content-Type"]:
            self.check("html", response.content)
            return re.findall(r'(?:href|src|hx-get)="([^"#]+)', response.text)
        return []

    def command(self, *arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), color=True)
        assert result.exit_code == status, (result.output, result.exception)
        self.check("terminal", result.output)

    def crawl(self, client, *starts):
        """The pages and downloads that links lead to: one of each kind."""
        waiting, seen, visits = list(starts), set(starts), Counter()
        for address in waiting:
            route = resolve(urlsplit(address).path)
            visits[kind := kind_of(route)] += 1
            if address in starts or (kind and visits[kind] == 1):
                for link in self.response(client.get(address, follow=True)):
                    link = urljoin(address, unescape(link))
                    if re.match("/(?!/|static/|api/)", link) and link not in seen:
                        seen.add(link)
                        waiting.append(link)


def kind_of(route):
    """Plots take long, so each is drawn once, and only one as PDF."""
    words = {key: word for key, word in route.kwargs.items() if isinstance(word, str)}
    if words.get("format") in ("pdf", "svg", "zip") and "page" in words:
        return "first PDF" if words["format"] == "pdf" else None
    if "name" in words:
        words.pop("page", None)
    return route.route, *words.values()


def take_part(study, sweep, number):
    person = Person(study)
    while person.main.form:
        sweep.check("html", person.html)
        answers = {
            "sentiment": f"{MARK} {number % 3 - 1}",
            "kind": f"{MARK} {'ab'[(len(person.html) + number) % 2]}",
            "signs": ["a"] * (number % 2),
            "marks-words": MARK[:12],
            "why": TEXT,
        }
        if person.texts and not number:  # and the page that says what is wrong
            wrong = person.answers(lambda _: dict.fromkeys(answers, TEXT))  # noqa: B023
            sweep.check("html", person.press(answers=wrong).html)
        person.press(answers=person.answers(lambda _: answers))  # noqa: B023
    sweep.check("html", person.html)
    sweep.check("html", person.open(f"{study.entry_path}feedback/").html)
    person.client.post(
        f"{study.entry_path}feedback/",
        {"feedback": TEXT, "csrfmiddlewaretoken": person.main.input["value"]},
    )


@pytest.mark.django_db(transaction=True)
def test_markup_stays_text_everywhere(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    sweep, rubric = Sweep(), json.dumps(RUBRIC, indent=1)
    study = StudyFactory(
        name=MARK,
        owner=UserFactory(username=MARK),
        rows=ROWS,
        rubrics={f"{MARK} a": rubric, f"{MARK} b": rubric},
        items={"selection": MARK},
        imported_labels=[{"name": MARK, "column": MARK, "outcome": "sentiment"}],
        labels_per_item=3,
        practice=1,
        **dict.fromkeys(["consent", "closing", "content_warning"], RUBRIC["guidelines"]),
    )
    for number in range(6):
        take_part(study, sweep, number)
    exclusion.exclude(Participant.objects.last(), TEXT)
    slug, arm = study.slug, f"{MARK} a"

    ratings = tmp_path / f"{MARK} 2.csv"
    with ratings.open("w", newline="") as file:
        ids = [reply["id"] for row in ROWS for reply in row["replies"]]
        raters = [f"{MARK}\x1b[2J{letter}" for letter in "abcd"]
        rows = [
            (id, rater, f"{MARK} {'ab'[(n + k // 3) % 2]}", f"{TEXT}{k % 2}")
            for n, id in enumerate(ids)
            for k, rater in enumerate(raters)
        ]
        csv.writer(file).writerows([("item", "rater", "label", TEXT), *rows])
    sweep.command("agreement", ratings, "--by", TEXT)
    sweep.command("agreement", ratings, "--label", TEXT)
    sweep.command("agreement", ratings, "--label", TEXT, "--level", "interval", status=1)
    sweep.command("agreement", ratings, "--label", "missing", status=1)
    sweep.command("compare", ratings, "--group", TEXT)
    sweep.command("labels", "import", slug, ratings, "--outcome", "kind", "--keep-names")
    sweep.command("scores", "import", slug, "--column", f"{MARK} score")
    with StandIn() as standin:
        good = {
            "sentiment": f"{MARK} 1",
            "kind": f"{MARK} a",
            "signs": [],
            "marks": [],
            "why": TEXT,
        }
        odd = [completion(TEXT), completion(None, refusal=TEXT), completion(good | {"kind": TEXT})]
        standin.script = lambda body: odd.pop() if odd else completion(good)
        sweep.command("autolabel", slug, "--arm", arm, "--model", MARK, "--base-url", standin.url)
    sweep.command("gold", "seal", slug, "--from", arm, "--keep-ties", "--note", MARK)
    run_jobs()
    for listing in ("gold list", "gold datasheet", "labels list", "scores list", "report"):
        sweep.command(*listing.split(), slug)
    sweep.command("study", "list")

    (client := Client()).force_login(study.owner)
    exports = [
        f"/studies/{slug}/export/{table}/?format={format}"
        for table in ("items", "labels", "gold")
        for format in ("csv", "xlsx")
    ]
    sweep.crawl(client, "/", *exports)
    least = {"html": 60, "md": 15, "tex": 15, "svg": 10, "csv": 15, "xlsx": 3, "terminal": 10}
    assert all(sweep.showing[kind] >= n for kind, n in least.items()), sweep.showing


def test_a_csv_is_exact_in_a_pipe_and_harmless_on_a_terminal(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("item,rater,label\na\x1b[2Jb,ann,1\n")
    assert b"a\x1b[2Jb,1" in CliRunner().invoke(main, ["aggregate", str(path)]).stdout_bytes
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", "from rubricate.cli import main; main()", "aggregate", path]
    subprocess.run(command, stdout=terminal, check=True)
    assert b"a [2Jb,1" in os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
