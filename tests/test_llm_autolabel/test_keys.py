import json

import pytest
from django.core import serializers

from annotation.models import Label
from jobs.models import Job
from llm_autolabel import connections, runs
from llm_autolabel.models import Call, Connection, Run
from tabular.errors import InputError
from tests.factories import StudyFactory
from tests.openai_standin import StandIn, completion, error
from tests.test_llm_autolabel.helpers import (
    KEY,
    autolabel,
    command,
    connect,
    in_turn,
    start,
    summary,
    worked,
)

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def key(monkeypatch, standin):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")


def test_a_key_that_a_server_echoes_is_kept_nowhere(standin, caplog):
    standin.key = KEY
    standin.script = in_turn(
        error(400, f"Bad request with {KEY}."),
        completion(f"Your key is {KEY}"),
        error(403, f"{KEY} or sk-test-****cdef is not allowed."),
    )
    with caplog.at_level("DEBUG"):
        result = autolabel(StudyFactory(), standin, "--concurrency", 1)
    assert "[key] or [key] is not allowed" in result.stderr
    rows = [row for model in (Call, Connection, Job, Label, Run) for row in model.objects.all()]
    assert "cdef" not in result.output
    assert KEY not in serializers.serialize("json", rows) + caplog.text


def test_a_connection_gets_its_own_key_and_nothing_of_openai(standin, monkeypatch):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nX-Key: {KEY}")
    monkeypatch.setenv("LAB_KEY", "lab-secret")
    with StandIn() as other:
        add = ["connection", "add", "--base-url", other.url, "--model"]
        command(*add, "a", "open")
        command(*add, "b", "locked", "--key-variable", "LAB_KEY")
        for name in ("open", "locked"):
            assert worked(start(StudyFactory(), connections.find(name))).labelled == 5
    assert {each["Authorization"] for each in other.headers} == {"Bearer none", "Bearer lab-secret"}
    assert KEY not in json.dumps(other.headers)


def test_neither_a_redirect_nor_a_proxy_gets_a_local_call(standin, monkeypatch):
    with StandIn() as other:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        standin.script = lambda body: (307, b"", {"Location": f"{other.url}/chat/completions"})
        assert "Check the address" in autolabel(StudyFactory(), standin).stderr
    assert other.headers == []


def test_a_worker_never_takes_its_key_to_a_commands_server(standin):
    study = StudyFactory()
    summary(study, standin, "--limit", 1)
    with pytest.raises(InputError, match="Run that command again"):
        runs.resume(study.runs.get())
    run = study.runs.get()
    runs.resume(run, runs.Options(), process="one that was killed")
    assert (worked(run).state, run.message) == ("paused", "The command that ran it was stopped.")
    assert standin.count == 1


def test_the_environments_key_is_offered_for_its_own_server_only(standin, monkeypatch):
    [offered] = connections.offered()
    assert (offered.model, offered.base_url) == ("gpt-6-luna", standin.url)
    run = start(StudyFactory(), offered)
    with StandIn() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        assert "OPENAI_BASE_URL has changed" in worked(run).message
    assert standin.headers == other.headers == []
    connect(standin)
    assert [each.name for each in connections.offered()] == ["lab"]


def test_a_missing_key_or_a_removed_connection_pauses_the_run(standin):
    run = start(StudyFactory(), connect(standin, key_variable="NO_SUCH_KEY"))
    assert "NO_SUCH_KEY is not set" in worked(run).message
    command("connection", "remove", "lab")
    runs.resume(run)
    assert ("was removed" in worked(run).message, standin.count) == (True, 0)


def test_connections_are_listed_replaced_and_checked(standin):
    add = ["connection", "add", "lab", "--base-url", standin.url, "--model", "m"]
    command(*add)
    first = connections.find("lab").pk
    command(*add, "--input-price", 2, "--output-price", 8, "--max-budget", 3)
    [listed] = json.loads(command("connection", "list", "--json").stdout)
    assert (listed["prices"], listed["max_budget"]) == ([2, 2, 2, 8], 3)
    assert connections.find("lab").pk == first
    command(*add, "--model", "another")
    assert connections.find("lab").pk != first
    refused = command(*add, "--key-variable", KEY)
    assert (refused.exit_code, KEY in refused.output) == (1, False)
    assert "Did you mean “lab”?" in command("connection", "remove", "labb").stderr


def test_openai_gets_a_cache_breakpoint_after_the_instructions(standin):
    described = connections.describe("operator", "x", "https://api.openai.com/v1", "gpt-6-luna", "")
    assert (described.prompt_cache, described.batch_limit) == (True, 50_000)
    worked(start(StudyFactory(), connect(standin, prompt_cache=True)))
    [part] = standin.bodies[0]["messages"][0]["content"]
    explicit = {"mode": "explicit"}
    assert part["prompt_cache_breakpoint"] == standin.bodies[0]["prompt_cache_options"] == explicit
    assert all(body["messages"][0]["content"] == [part] for body in standin.bodies)
