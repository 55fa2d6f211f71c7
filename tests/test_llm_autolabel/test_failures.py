import socket
import threading
import time
from types import SimpleNamespace

import pytest

from annotation.rubrics import is_frozen
from tests.factories import StudyFactory, texts
from tests.openai_standin import HANG_UP, completion, error, schema_of
from tests.test_llm_autolabel.helpers import CRITERIA, autolabel, for_item, in_turn, labels, summary

pytestmark = pytest.mark.django_db

BAD_ANSWERS = {
    "refusal": (completion(None, refusal="I can't help."), "refused", "refused"),
    "filter": (completion(None, "content_filter"), "filtered", "refused"),
    "policy": (
        error(400, "Flagged.", code="content_filter", param="prompt"),
        "filtered",
        "refused",
    ),
    "length": (completion({"toxic": "yes"}, "length"), "cut_off", "unreadable"),
    "new label": (completion({"toxic": "maybe"}), "invalid", "unreadable"),
    "null": (completion({"toxic": None}), "invalid", "unreadable"),
    "two answers": (completion('{"toxic": "no", "toxic": "yes"}'), "invalid", "unreadable"),
    "other key": (completion({"toxic": "no", "\0": 1}), "invalid", "unreadable"),
    "prose": (completion("Yes\0\ud800."), "invalid", "unreadable"),
    "deep": (completion("[" * 100_000), "invalid", "unreadable"),
    "empty": (completion(""), "invalid", "unreadable"),
}
PASSING = {
    "throttled": error(429, "Slow down.", "rate_limit_error", "rate_limit_exceeded"),
    "500": error(500, "Oops.", "server_error"),
    "408": error(408, "Too slow."),
    "html": (502, b"<h1>Bad gateway</h1>", {}),
    "no choices": (200, {"choices": []}, {}),
    "hang-up": HANG_UP,
}
FATAL = {
    "key": (error(401, "Incorrect API key.", code="invalid_api_key"), "refused the key"),
    "model": (error(404, "No.", code="model_not_found"), "knows no model “m”"),
    "forbidden": (error(403, "Not in your region."), "Not in your region."),
    "balance": (error(429, "Pay.", "insufficient_quota", "credit_balance_exhausted"), "balance"),
    "spend limit": (error(429, "Pay.", code="project_spend_limit_exceeded"), "balance"),
    "billing": (error(429, "Pay.", "billing_not_active"), "balance"),
    "setting": (error(400, "No\n0.", code="unsupported_value", param="temperature"), "No 0."),
    "long wait": (error(429, "Later.", headers={"Retry-After": "3600"}), "wait of 60 minutes"),
    "always throttled": (error(429, "Slow down."), "keeps throttling"),
}


@pytest.mark.parametrize(("reply", "cause", "status"), BAD_ANSWERS.values(), ids=BAD_ANSWERS)
def test_a_bad_answer_is_recorded_and_never_a_label(standin, reply, cause, status):
    study = StudyFactory()
    standin.script = for_item(2, reply)
    result = summary(study, standin)
    assert [(f["cause"], f["count"]) for f in result["failures"]] == [(cause, 1)]
    run = study.runs.get()
    assert set(labels(run)) == {"t0", "t1", "t3", "t4"}
    assert labels(run, status)["t2"].values == {}
    standin.script = in_turn()
    assert (summary(study, standin)["failed"], standin.count) == (1, 5)
    retried = summary(study, standin, "--retry-failures")
    assert (retried["labelled"], retried["failed"], retried["failures"]) == (5, 0, [])
    assert (standin.count, run.label_set.labels.count()) == (6, 5)


@pytest.mark.parametrize("answer", [{}, {"targets": []}, {"aggression": None, "targets": []}])
def test_a_missing_list_is_not_taken_for_nothing_ticked(standin, answer):
    study = StudyFactory(rubrics=CRITERIA, rows=texts(1))
    standin.script = lambda b: "targets" in schema_of(b)["properties"] and completion(answer)
    result = autolabel(study, standin)
    assert (result.exit_code, labels(study.runs.get())) == (1, {})
    assert "aggression: It was not answered." in result.stderr
    standin.script = in_turn()
    assert summary(study, standin, "--retry-failures")["calls"] == 3  # direction is not asked again


@pytest.mark.parametrize("reply", PASSING.values(), ids=PASSING)
def test_a_passing_fault_is_retried(standin, reply):
    standin.script = in_turn(reply, reply, reply)
    result = summary(StudyFactory(), standin)
    assert (result["labelled"], standin.count) == (5, 8)


@pytest.mark.parametrize("headers", [{"retry-after-ms": "200"}, {"Retry-After": "0.2"}])
def test_the_wait_that_a_server_asks_for_is_kept(standin, headers):
    times, script = [], in_turn(error(429, "Wait.", headers=headers))
    standin.script = lambda body: times.append(time.monotonic()) or script(body)
    summary(StudyFactory(rows=texts(1)), standin)
    assert times[1] - times[0] >= 0.2


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (PASSING["500"], 6),
        (error(500, "Never.", headers={"x-should-retry": "false"}), 1),
        (error(400, "Too long.", code="context_length_exceeded", param="messages"), 1),
    ],
)
def test_an_item_that_the_server_fails_stays_missing(standin, reply, calls):
    study = StudyFactory()
    standin.script = for_item(2, reply)
    result = autolabel(study, standin)
    assert (result.exit_code, standin.count) == (1, 4 + calls)
    assert "1 of 5 failed" in result.stderr
    assert study.runs.get().label_set.labels.count() == 4
    standin.script = in_turn()
    assert (summary(study, standin)["labelled"], standin.count) == (5, 5 + calls)


@pytest.mark.parametrize(("reply", "message"), FATAL.values(), ids=FATAL)
def test_a_fault_of_the_whole_run_pauses_it(standin, reply, message):
    study = StudyFactory()
    standin.script = in_turn(None, None, *[reply] * 99)
    result = autolabel(study, standin, "--concurrency", 1)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith("Error: Paused at 2 of 5.")
    assert message in result.stderr
    assert standin.count == (14 if "throttling" in message else 3)
    standin.script, standin.count = in_turn(), 0
    assert (summary(study, standin)["labelled"], standin.count) == (5, 3)


@pytest.mark.parametrize(
    ("reply", "message"),
    [(completion("No."), "first 50 items all failed"), (error(400, "No."), "10 calls in a row")],
)
def test_a_hopeless_run_stops_early(standin, reply, message):
    standin.script = lambda body: reply
    assert message in autolabel(StudyFactory(rows=texts(100)), standin).stderr
    assert standin.count < 60


def test_a_server_that_is_not_running_pauses_the_run():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = SimpleNamespace(url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        result = autolabel(StudyFactory(), nowhere)
    assert (
        result.stderr == f"Error: Paused at 0 of 5. The server at {nowhere.url} can't be reached.\n"
    )


def test_a_call_that_timed_out_is_retried_and_may_have_been_billed(standin):
    released, first = threading.Event(), in_turn(True)
    standin.script = lambda body: first(body) and released.wait(30) and None
    result = summary(StudyFactory(rows=texts(1)), standin, "--timeout", 0.3, model="gpt-6-luna")
    released.set()
    assert result["labelled"] == 1
    assert result["unconfirmed"] > result["spent"] > 0


def test_a_mistyped_model_leaves_no_run_behind(standin):
    study = StudyFactory(opened=False)
    standin.script = lambda body: FATAL["model"][0]
    assert "knows no model “typo”" in autolabel(study, standin, model="typo").stderr
    assert (study.runs.count(), study.label_sets().filter(kind="model").count()) == (0, 0)
    assert not is_frozen(study.arms.get().rubric)
