"""The manual's code, run as it is written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from playwright.sync_api import expect

from console.api.routes import ROUTES
from console.api.schema import schema
from tests.factories import StudyFactory, UserFactory
from tests.test_api.helpers import Script, script_for
from tests.test_gold.helpers import seal, vote
from tests.workers import run_jobs

DOCS = Path(__file__).parents[2] / "docs"


def python_in(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_walk_from_a_dataframe_to_a_gold_set(live_server, transactional_db, monkeypatch):
    monkeypatch.setenv("RUBRICATE_URL", live_server.url)
    monkeypatch.setenv("RUBRICATE_TOKEN", Script(UserFactory()).token)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setattr("time.sleep", lambda seconds: run_jobs())  # the worker's turn
    exec("\n".join(python_in("api.md")), notebook := {})
    assert notebook["gold"][["item", "label", "status"]].values.tolist() == [
        ["007", 0, "majority"],
        ["008", 1, "majority"],
        ["009", 0, "tie_break"],
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [("007", "NA"), ("NA", "=1+1"), ("=x", 'a\n"b"\r\nc\u2028 🙂'), ("1e3", "null")],
        [("007", "1"), ("08", "2"), ("12345678901234567890", "3.0"), ("1.10", "4")],
    ],
)
def test_a_gold_set_loads_in_pandas_with_no_cleaning(rows, tmp_path, monkeypatch):
    study = StudyFactory(rows=[{"id": key, "text": text} for key, text in rows])
    seal(vote(study, [(1, 1), (0, 0), (0, 1)]), "--keep-ties")
    monkeypatch.chdir(tmp_path)
    for name in ("gold.parquet", "gold.jsonl"):
        Path(name).write_bytes(script_for(study).get(f"exports/{name}"))
    [code] = [block for block in python_in("results.md") if "import pandas" in block]
    first, *ways = [line for line in code.splitlines() if line]
    assert len(ways) == 2
    for way in ways:
        exec(f"{first}\n{way}", names := {})
        gold = names["gold"]
        assert list(zip(gold["item"], gold["text"], strict=True)) == rows
        assert gold["label"].fillna(-1).tolist() == [1, 0, -1, -1]


def test_the_schema_is_public_valid_and_made_without_warnings(client):
    schema.cache_clear()
    GENERATOR_STATS.reset()
    found = client.get("/api/schema/").json()
    assert not GENERATOR_STATS
    validate_schema(found)
    assert len(found["paths"]) == len(ROUTES)


def test_a_request_can_be_tried_on_the_reference_page(new_page, live_server, study):
    page, hosts = new_page(study.owner), set()
    page.on("request", lambda request: hosts.add(request.url.partition("/api/")[0]))
    page.goto("/api/")
    page.locator("#operations-participants-list_participants").click()
    expect(page.locator("#operations-participants-list_participants select").first).to_be_visible()
    pause = page.locator("#operations-studies-pause_study")
    pause.click()
    pause.get_by_role("button", name="Try it out").click()
    pause.get_by_placeholder("slug").fill(study.slug)
    pause.get_by_role("button", name="Execute").click()
    expect(pause.locator(".live-responses-table")).to_contain_text('"state": "paused"')
    assert all(host.startswith(live_server.url) for host in hosts)


def test_a_process_that_serves_annotators_does_not_load_the_api(tmp_path):
    code = (
        "import sys, rubricate.wsgi; from django.urls import reverse; reverse('api:studies'); "
        "print({'rest_framework.views', 'drf_spectacular.openapi'} & set(sys.modules))"
    )
    environment = {"RUBRICATE_HOME": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=DOCS.parent)
    assert loaded.strip() == b"set()"
