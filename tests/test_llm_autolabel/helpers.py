import json
import time

from click.testing import CliRunner

from llm_autolabel import connections, runs
from llm_autolabel.options import Options
from rubricate.cli import main
from tests.openai_standin import item_of
from tests.workers import run_jobs

CRITERIA = {"criteria": "toxicity-criteria"}
KEY = "sk-test-0123456789abcdef"
PRICES = {"plain": 1.0, "cached": 0.1, "written": 1.25, "output": 4.0}


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exception is None or isinstance(result.exception, SystemExit), result.exception
    return result


def autolabel(study, standin, *options, model="m"):
    return command("autolabel", study.slug, "--model", model, "--base-url", standin.url, *options)


def summary(study, standin, *options, **named):
    result = autolabel(study, standin, "--json", *options, **named)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def connect(standin, name="lab", model="m", key_variable="", prices=PRICES, **limits):
    origin = connections.Origin.OPERATOR
    made = connections.describe(origin, name, standin.url, model, key_variable, prices, **limits)
    connections.define(made)
    return made


def start(study, connection, *, trial=False, **options):
    return runs.start(study.arms.first(), connection, Options(**options), trial=trial)


def worked(run):
    run_jobs()
    run.refresh_from_db()
    return run


def labels(run, status="counted"):
    found = run.label_set.labels.filter(status=status).select_related("item")
    return {label.item.key: label for label in found}


def for_item(number, reply):
    """A script that gives this reply on one item of tests.factories.texts."""
    return lambda body: reply if item_of(body).get("text") == f"Text number {number}." else None


def in_turn(*replies):
    left = list(replies)
    return lambda body: left.pop(0) if left else None


def until(look):
    deadline = time.monotonic() + 90
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
