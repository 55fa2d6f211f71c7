"""Real processes, really killed."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from rubricate.processes import worker_command
from tests.openai_standin import item_of
from tests.test_commands.test_serve import site  # noqa: F401
from tests.test_llm_autolabel.helpers import until

ITEMS, CONCURRENCY = 40, 4
START = """
from rubricate.bootstrap import start_django
start_django()
from annotation.models import Arm
from llm_autolabel import connections, runs
runs.start(Arm.objects.get(), connections.find("lab"), runs.Options())
"""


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


def test_another_worker_takes_over_from_a_killed_one(study, standin):
    study.run("connection", "add", "lab", "--base-url", standin.url, "--model", "m")
    released = threading.Event()
    standin.script = lambda body: standin.count > 20 and released.wait(90) and None
    place = {"env": study.environment, "cwd": study.folder}
    subprocess.run([sys.executable, "-c", START], check=True, **place)
    for first in (True, False):
        with subprocess.Popen(worker_command(), **place) as worker:
            try:
                if first:
                    until(lambda: standin.count > 20 and standin.in_flight == CONCURRENCY)
                else:
                    until(lambda: standin.count >= 2 * ITEMS + CONCURRENCY)
                    until(lambda: len(study.exported("s", "labels")) == ITEMS)
            finally:
                worker.kill()
        released.set()
    assert standin.count == 2 * ITEMS + CONCURRENCY
