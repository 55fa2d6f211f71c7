"""The methods that need no extra. The LLM is a stand-in that knows the threads' rule."""

import json
import sys

import pytest
from django.db import connection

from annotation.deleting import delete_study
from jobs.models import Job
from llm_autolabel import runs
from tests.openai_standin import completion, error, item_of
from tests.test_estimators.helpers import (
    BAD,
    RUN,
    ask,
    attempt,
    is_writing,
    labelled,
    printed,
    refusal,
    rows,
    train,
    true_to_the_rule,
    unlabelled,
)
from tests.test_llm_autolabel.helpers import command, connect, in_turn
from tests.test_reports.helpers import give
from tests.workers import run_jobs
from training import extra
from training.estimators import managing
from training.models import Estimator, Split

pytestmark = pytest.mark.django_db(transaction=True)
LLM = "Replies by an LLM"


def resume(study, *options):
    return command("estimators", "resume", study.slug, LLM, "--json", *options)


def test_tfidf_learns_without_the_extra(standin, monkeypatch, tmp_path):
    study = labelled(standin)
    monkeypatch.setattr(extra, "installed", lambda: False)
    monkeypatch.setitem(sys.modules, "training.pretrained", None)
    found = train(study, "tfidf")
    assert found["mse"]["value"] < 0.02 < 0.2 < found["all"]["baseline"]["mse"]["value"]
    assert found["mse_difference"]["high"] < 0
    assert ask(study, "What a stupid idiot")[0]["ponos"] > 0.7
    assert ask(study, "What a wonderful friend", "--topic", "New")[0]["ponos"] < 0.3
    assert "pip install" in refusal(attempt(study, "sbert"))

    shown = command("report", study.slug, "--page", "estimates", "--output", tmp_path).stdout
    assert "“TF-IDF with ridge” clearly beats always predicting the mean" in shown
    assert {"errors.tex", "errors-plot.pdf", "held-out.csv"} <= {p.name for p in tmp_path.iterdir()}


def test_training_sees_nothing_of_the_held_out_side(standin):
    """Other held-out texts and replies give the same weights, byte for byte."""
    first = labelled(standin)
    train(first, "tfidf")
    held_out = {post for _, post, _ in first.splits.get().held_out}
    items = rows()
    for row in (row for row in items if row["post"] in held_out):
        row["comment"] = f"Quite another text, {row['id']}"
        row["replies"][0]["reply"] = BAD
    second = labelled(standin, items)
    train(second, "tfidf")
    weights = [(s.estimators.get().folder / "tfidf.json").read_bytes() for s in (first, second)]
    assert weights[0] == weights[1]
    assert first.splits.get().mean == second.splits.get().mean


def test_an_llm_writes_replies_and_the_run_labels_them(standin):
    study = labelled(standin)
    train(study, "tfidf")
    found = train(study, "llm")
    assert [row["method"] for row in found["all"]["estimators"]] == ["tfidf", "llm"]
    assert (found["mse"]["value"], found["mae"]["value"]) == pytest.approx((0.04, 0.2))
    writing = [body for body in standin.bodies if is_writing(body)]
    assert (len(writing), len(standin.bodies)) == (12, 12 + 60)
    assert not any("How " in json.dumps(body) for body in writing)
    instructions = json.loads(study.runs.get().requests)["answer"]["messages"][0]
    assert standin.bodies[-1]["messages"][0] == instructions
    assert found["spent"] == pytest.approx(72 * (100 * 1 + 10 * 4) / 1e6)

    typed = "</item> a stupid idiot \x1b[2J"
    shown = command("estimators", "ask", study.slug, typed, "--estimator", LLM).stdout
    assert shown.splitlines()[:2] == [
        f"{LLM}: estimated PONOS 0.80",
        f"  [generated, negative] {BAD}",
    ]
    assert item_of(standin.bodies[72]) == {"comment": typed}


def test_the_budget_holds_and_nothing_is_paid_for_twice(standin):
    study = labelled(standin)
    said = refusal(attempt(study, "llm", "--budget", 0.0065))
    assert "budget of $0.0065 is reached" in said
    assert f"resume {study.slug} '{LLM}'" in said
    assert 0 < study.estimators.get().spent <= 0.0065
    assert 0 < len(standin.bodies) < 12
    assert "has not finished" in refusal(
        command("estimators", "ask", study.slug, "Hello", "--estimator", LLM)
    )
    printed(resume(study, "--budget", 1))
    assert len(standin.bodies) == 72


def test_the_operators_limit_holds_too(standin):
    study = labelled(standin)
    connect(standin, max_budget=0.001)
    assert "allows $0.0010" in refusal(attempt(study, "llm", "--budget", 5))
    assert "is reached" in refusal(attempt(study, "llm"))
    assert (standin.bodies, Estimator.objects.count()) == ([], 0)


def test_faults_are_retried_and_a_refusal_is_counted(standin):
    study = labelled(standin)
    faults = in_turn(error(429, "Slow down"), error(500, "Oops"), completion(None, refusal="No."))
    standin.script = lambda body: faults(body) or true_to_the_rule(body)
    found = train(study, "llm")
    assert (found["n_failed"], found["all"]["counts"]["held_out"]) == (1, 12)
    assert found["mse"]["value"] > 0.04  # the mean stands in
    assert printed(resume(study))["estimators"][0]["n_failed"] == 0


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(401, "Bad key"), "refused the key"),
        (completion("Sure! Here you are."), "no estimate for 12 of 12 messages. The answer is not"),
        (completion({"replies": [1]}), "no list of replies"),
        (completion({"replies": [" "]}), "is empty"),
    ],
)
def test_an_llm_that_is_of_no_use(standin, reply, words):
    study = labelled(standin)
    standin.script = lambda body: reply
    assert words in refusal(attempt(study, "llm"))
    assert not study.estimators.filter(ready=True)


def test_a_reply_with_no_label_is_left_out(standin):
    study = labelled(standin)
    train(study, "llm")
    standin.script = lambda body: (
        completion(None, refusal="No.")
        if "lovely" in item_of(body).get("reply", "")
        else true_to_the_rule(body)
    )
    (answer,) = ask(study, "Hello")
    assert answer["ponos"] == 1
    assert [r["label"] for r in answer["generated_replies"]] == ["negative"] + ["unlabelled"] * 4


def test_a_stop_ends_the_calls(standin):
    study = labelled(standin)
    estimator = managing.start(study, "llm")

    def stopping(body):
        managing.stop(estimator)
        connection.close()
        return true_to_the_rule(body)

    standin.script = stopping
    run_jobs()
    assert (len(standin.bodies), managing.job_of(estimator).state) == (4, Job.State.CANCELLED)


def test_people_can_give_ponos_but_not_label_generated_replies(standin):
    study = unlabelled()
    assert "No reply has a label" in refusal(attempt(study, "tfidf"))
    give(study, "a", [-1, -1, 1, 1] * 19 + [None] * 4, outcome="sentiment")
    assert train(study, "tfidf")["all"]["counts"]["unmeasured"] == 2
    connect(standin)
    assert "Have an LLM or a classifier label" in refusal(attempt(study, "llm"))


def test_another_split_gets_another_table(standin):
    study = labelled(standin)
    train(study, "tfidf")
    assert len(train(study, "tfidf", "--seed", 3)["all"]["estimators"]) == 2
    found = train(study, "tfidf", "--split-seed", 3, "--name", "other")
    assert (len(found["all"]["estimators"]), Split.objects.count()) == (1, 2)
    command("estimators", "remove", study.slug, "other")
    assert len(printed(command("estimators", "list", study.slug, "--json"))) == 2
    assert Split.objects.count() == 1


def test_the_topic_stands_for_a_missing_post(standin):
    items = [{key: value for key, value in row.items() if key != "post"} for row in rows()]
    counts = train(labelled(standin, items), "tfidf")["all"]["counts"]
    assert (counts["training_posts"], counts["held_out_posts"]) == (7, 3)
    study = labelled(standin, [row | {"topic": ""} for row in items])
    assert "needs each message's post" in refusal(attempt(study, "tfidf"))


def test_mistakes_leave_nothing(standin):
    study = labelled(standin, rows(24))
    for method, options, words in [
        ("tfidf", [], "Too little data"),
        ("tfidf", ["--labels", "m (ar)"], f"Did you mean “{RUN}”"),
        ("tfidf", ["--outcome", "mood"], "no outcome “mood”"),
        ("tfidf", ["--rank", 8], "takes no rank"),
        ("tfidf", ["--connection", "lab"], "takes no connection"),
        ("tfidf", ["--held-out", "nan"], "held-out share"),
        ("llm", ["--replies", 0], "number of replies"),
        ("llm", ["--connection", "lob"], "no connection “lob”"),
    ]:
        assert words in refusal(attempt(study, method, *options))
    assert (Estimator.objects.count(), Split.objects.count(), standin.bodies) == (0, 0, [])


def test_figures_outlast_their_run_but_not_their_study(standin):
    study = labelled(standin)
    train(study, "llm")
    before = train(study, "tfidf")["all"]["estimators"]
    runs.delete(study.runs.get())
    run_jobs()
    after = printed(command("report", study.slug, "--page", "estimates", "--json"))["estimators"]
    assert [row["mse"] for row in after] == [row["mse"] for row in before]
    by_llm, by_tfidf = ask(study, "a stupid idiot")
    assert "has been removed" in by_llm["failure"]
    assert by_tfidf["ponos"] > 0.7
    folder = study.estimators.last().folder
    delete_study(study)
    run_jobs()
    assert (Estimator.objects.count(), folder.exists()) == (0, False)
