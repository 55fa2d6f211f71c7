"""`rubricate serve` as users run it: real processes, a real worker, and the broker that is set.

RUBRICATE_COMMAND names another installation's command, such as a wheel's.
"""

import json
import os
import signal
import socket
import time
import uuid
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest
from bs4 import BeautifulSoup

from benchmarks.installation import COMMAND, Annotator, Installation

STUDY = {
    "name": "tiny",
    "items": {"file": "items.csv"},
    "arms": [{"name": "plain", "rubric": "toxicity-plain"}],
    "labels_per_item": 2,
}
WITHOUT_THE_EXTRA = """
from importlib.machinery import PathFinder
hidden = {"torch", "transformers", "peft", "huggingface_hub", "safetensors", "tokenizers"}
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
"""


@pytest.fixture
def site(tmp_path):
    command = os.environ.get("RUBRICATE_COMMAND", COMMAND)
    if not (url := os.environ.get("DATABASE_URL")):
        yield Installation(tmp_path, command)
        return
    name = f"test_serve_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        own = urlsplit(url)._replace(path=name).geturl()
        yield Installation(tmp_path, command, DATABASE_URL=own)
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def signed_in(site, link):
    http = httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False, timeout=30)
    http.get(link).raise_for_status()
    return http


def create_study(site):
    (site.folder / "items.csv").write_text("id,text\n007,First\n008,Second\n009,Third\n")
    (site.folder / "study.yaml").write_text(json.dumps(STUDY))
    return json.loads(site.run("study", "create", "study.yaml", "--open", "--json"))


def eventually(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def is_gone(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_study_runs_from_file_to_gold_and_the_worker_computes_agreement(site):
    with site.serving() as link:
        created = create_study(site)
        for _ in range(2):
            person = Annotator(site.url, created["entry_path"])
            for _ in range(3):
                person.press("save", {"0-toxic": "yes" if person.text("text") == "First" else "no"})
        researcher = signed_in(site, link)

        # A plot is drawn from the stored report, which so far only the worker can have made.
        report = "/studies/tiny/reports/agreement/"
        eventually(lambda: researcher.get(f"{report}plots/coefficients.svg").status_code == 200)
        [arm] = researcher.get(f"{report}figures.json").json()["sets"]
        assert arm["coefficients"]["cohen_kappa"]["value"] == 1
        assert researcher.get("/static/rubricate.css").status_code == 200
    gold = site.exported("tiny", "gold")
    assert {row["item"]: row["label"] for row in gold} == {"007": 1, "008": 0, "009": 0}


def test_without_pytorch_a_training_starts_the_models_worker_which_finishes_it(site):
    (site.folder / "sitecustomize.py").write_text(WITHOUT_THE_EXTRA)
    site.environment["PYTHONPATH"] = str(site.folder)
    lines = [f"{'a lovely day' if n % 2 else 'you idiot'} {n},{1 - n % 2}" for n in range(60)]
    (site.folder / "items.csv").write_text("\n".join(["text,class", *lines]))
    original = {"name": "original", "column": "class", "outcome": "toxic"}
    (site.folder / "study.yaml").write_text(json.dumps(STUDY | {"imported_labels": [original]}))
    site.run("study", "create", "study.yaml")
    with site.serving() as link:
        researcher = signed_in(site, link)
        page = researcher.get("/studies/tiny/models/trained/new/")
        assert "pip install" in page.text
        form = BeautifulSoup(page.text, "html.parser").select_one("form.training")
        filled = {each["name"]: each.get("value", "") for each in form.select("input")}
        filled |= {each["name"]: each.option["value"] for each in form.select("select")}
        listing = researcher.post(page.url, data=filled).url
        eventually(lambda: "labelled 6 of 60" in researcher.get(listing).text)
    assert "Traceback" not in (site.folder / "serve.log").read_text()


def test_an_acknowledged_label_survives_a_kill(site):
    created = create_study(site)
    with site.serving():
        Annotator(site.url, created["entry_path"]).press("save", {"0-toxic": "yes"})
        os.killpg(site.server.pid, signal.SIGKILL)
    assert [row["toxic"] for row in site.exported("tiny", "labels")] == ["yes"]


def test_the_demo_is_safe_by_default_and_ctrl_c_stops_everything(site):
    with site.serving("--demo") as link:
        assert link.startswith("http://127.0.0.1:")
        assert signed_in(site, link).get("/").text.count("Join as an annotator") == 2
        stranger = httpx.Client(base_url=site.url, trust_env=False)
        assert stranger.get(link).status_code == 403  # it works once
        assert stranger.get("/").status_code == 302
        assert "DEBUG" not in stranger.get("/nowhere").text
        assert (site.folder / "home/secret_key").stat().st_mode & 0o077 == 0

        os.killpg(site.server.pid, signal.SIGINT)  # as a terminal does
        assert site.server.wait(30) == 0
        eventually(lambda: is_gone(site.server.pid))
    log = (site.folder / "serve.log").read_text()
    assert "Traceback" not in log
    assert "kombu" not in log


@pytest.mark.parametrize("child", ["granian", "celery"])
def test_ctrl_c_is_quiet_while_a_child_is_still_starting(site, child):
    (site.folder / "sitecustomize.py").write_text(
        "import os, signal, sys, time\n"
        f"if {child!r} in sys.orig_argv:\n"
        "    signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # leaves time for a traceback\n"
        "    os.killpg(0, signal.SIGINT)\n"
        "    time.sleep(0.1)\n"
        "    os._exit(0)\n"
    )
    site.environment["PYTHONPATH"] = str(site.folder)
    with pytest.raises(RuntimeError) as no_link, site.serving():
        pass
    assert "Traceback" not in str(no_link.value)
    assert site.server.returncode == 0


def test_a_port_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", site.port)), pytest.raises(RuntimeError) as error:
        site.run("serve", "--port", str(site.port))
    assert f"Can't listen on 127.0.0.1:{site.port}" in str(error.value)
