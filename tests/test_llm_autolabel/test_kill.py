"""Real processes, really killed."""

import json
import os
import signal
import subprocess
import threading
from collections import Counter

import pytest

from tests.openai_standin import item_of
from tests.test_commands.test_serve import site  # noqa: F401
from tests.test_llm_autolabel.helpers import until

ITEMS, CONCURRENCY = 40, 4


@pytest.fixture
def study(site):  # noqa: F811
    (site.folder / "items.csv").write_text("text\n" + "".join(f"Text {n}\n" for n in range(ITEMS)))
    arms = [{"name": "a", "rubric": "toxicity-criteria"}]
    spec = {"name": "s", "items": {"file": "items.csv"}, "arms": arms}
    (site.folder / "study.yaml").write_text(json.dumps(spec))
    site.run("study", "create", "study.yaml")
    return site


def test_a_killed_command_repeats_only_the_calls_in_flight(study, standin):
    arguments = ["autolabel", "s", "--arm", "a", "--model", "gpt-6-luna", "--json"]
    arguments += ["--base-url", standin.url, "--concurrency", str(CONCURRENCY)]
    for number, after in [(signal.SIGINT, 15), (signal.SIGKILL, 45)]:
        released = threading.Event()
        standin.script = lambda b, n=after, go=released: standin.count > n and go.wait(90) and None
        with subprocess.Popen(
            [study.command, *arguments], env=study.environment, stderr=subprocess.PIPE, text=True
        ) as process:
            until(lambda n=after: standin.count > n and standin.in_flight == CONCURRENCY)
            os.kill(process.pid, number)
            if number == signal.SIGINT:
                assert "Finishing the calls in flight" in process.stderr.readline()
                released.set()
                assert "Run the command again" in process.stderr.read()
            assert process.wait() == (1 if number == signal.SIGINT else -number)
        released.set()
        until(lambda: not standin.in_flight)
    result = json.loads(study.run(*arguments))
    asked = Counter((item_of(b)["text"], b["messages"][0]["content"]) for b in standin.bodies)
    assert Counter(asked.values()) == {1: 2 * ITEMS - CONCURRENCY, 2: CONCURRENCY}
    assert (result["labelled"], result["unconfirmed"] > 0) == (ITEMS, True)
    assert sorted(int(row["item"]) for row in study.exported("s", "labels")) == [
        *range(1, ITEMS + 1)
    ]
