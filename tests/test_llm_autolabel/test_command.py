import json

import pytest

from annotation.models import LabelSet
from llm_autolabel.models import Run
from tests.factories import StudyFactory, texts
from tests.openai_standin import StandIn, answer_for, completion
from tests.test_llm_autolabel.helpers import CRITERIA, autolabel, command, summary

pytestmark = pytest.mark.django_db


def test_its_labels_are_in_the_export(standin, tmp_path):
    study = StudyFactory(rubrics=CRITERIA | {"plain": "toxicity-plain"})
    stamp = study.stamp()
    result = autolabel(study, standin, "--arm", "criteria", "--concurrency", 3, "--repeats", 2)
    assert (result.exit_code, result.stdout.split()[-5:]) == (0, ["0", "20", "0", "no", "prices"])
    assert study.stamp() != stamp
    command("export", study.slug, "labels", "--output", path := tmp_path / "labels.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert sorted((r["rater"], r["item"], r["arm"]) for r in rows) == [
        (rater, f"t{n}", "criteria")
        for rater in ("m (criteria)", "m (criteria) #2")
        for n in range(5)
    ]
    assert {row["toxic"] for row in rows} <= {0, 1, "no", "yes"}


def test_run_again_it_does_only_what_is_missing(standin):
    study = StudyFactory(rows=texts(10))
    for options, calls in [
        (["--limit", 4], 4),
        (["--limit", 2], 4),
        ([], 10),
        (["--concurrency", 9], 10),
        (["--repeats", 2], 20),
        ([], 20),
    ]:
        assert summary(study, standin, *options)["labelled"] == standin.count == calls
    assert study.label_sets().get(kind=LabelSet.Kind.MODEL).labels.count() == 20


def test_answers_are_reused_unless_something_that_shapes_them_differs(standin):
    summary(StudyFactory(), standin)
    study = StudyFactory(rows=texts(6))
    assert (summary(study, standin)["from_cache"], standin.count) == (5, 6)
    assert summary(study, standin, "--temperature", 1)["from_cache"] == 0
    assert summary(study, standin, "--max-output", 99)["from_cache"] == 0
    assert summary(study, standin, model="other")["from_cache"] == 0
    with StandIn() as elsewhere:
        assert summary(study, elsewhere)["from_cache"] == 0
    assert len({run.label_set.name for run in study.runs.all()}) == 5


def test_a_long_run_from_the_cache_alone_ends(standin):
    result = summary(StudyFactory(rows=[{"id": n, "text": "Same."} for n in range(450)]), standin)
    assert (result["labelled"], result["calls"]) == (450, standin.count)
    assert standin.count <= 4


def test_it_keeps_to_its_concurrency(standin):
    standin.latency = 0.02
    summary(StudyFactory(rows=texts(30)), standin, "--concurrency", 3)
    assert 1 < standin.most_in_flight <= 3


@pytest.mark.parametrize(
    ("model", "options", "sent"),
    [
        ("gpt-6-luna", [], {"reasoning_effort": "none", "temperature": 0}),
        ("gpt-6-luna", ["--reasoning-effort", "low"], {"reasoning_effort": "low"}),
        ("gpt-6.3-astra", [], {}),
        ("qwen3", [], {"temperature": 0}),
    ],
)
def test_it_sends_only_what_the_model_takes(standin, model, options, sent):
    summary(StudyFactory(rows=texts(1)), standin, *options, model=model)
    usual = {"model", "messages", "response_format", "max_completion_tokens"}
    assert {key: value for key, value in standin.bodies[0].items() if key not in usual} == sent


def test_a_dry_run_shows_the_very_requests_and_stores_nothing(standin):
    study = StudyFactory(rubrics=CRITERIA)
    plan = summary(study, standin, "--dry-run", model="gpt-6-luna")
    assert (standin.count, Run.objects.count(), plan["calls"]) == (0, 0, 10)
    assert 0 < plan["cost"] < plan["ceiling"]
    assert "== direction ==" in autolabel(study, standin, "--dry-run").stdout
    summary(study, standin, "--limit", 1, model="gpt-6-luna")
    assert standin.bodies == plan["requests"]


def test_a_run_keeps_its_budget_and_prices_until_it_is_given_others(standin):
    study, cap = StudyFactory(), ["--max-output", 10]
    prices = ["--input-price", 0, "--output-price", 1000]
    for options in ([*prices, "--budget", 0.025], []):
        assert "budget of $0.0250 is reached" in autolabel(study, standin, *cap, *options).stderr
        assert standin.count == 2
    assert summary(study, standin, *cap, *prices, "--budget", 1)["spent"] == pytest.approx(0.05)


def test_spend_counts_each_token_at_its_own_price(standin):
    details = {"cached_tokens": 1000, "cache_write_tokens": 200}
    usage = {"prompt_tokens": 1500, "completion_tokens": 40, "prompt_tokens_details": details}
    standin.script = lambda body: completion(answer_for(body), usage=usage)
    result = summary(StudyFactory(), standin, model="gpt-6-luna")
    assert result["spent"] == pytest.approx(5 * (300 * 0.1 + 10 + 200 * 0.125 + 40 * 0.5) / 1e6)
    assert result["tokens"] == {"plain": 1500, "cached": 5000, "written": 1000, "output": 200}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--arm", "plane"], "Did you mean “plain”?"),
        (["--budget", "1"], "A budget needs the prices of m"),
        (["--input-price", "1"], "Give both"),
        (["--input-price", "nan", "--output-price", "1"], "A price is a number"),
        (["--temperature", "nan"], "from 0 to 2"),
        (["--connection", "lab"], "Leave those options out"),
        (["--base-url", "127.0.0.1:1"], "looks like http://"),
        (["--base-url", "http://me:secret@127.0.0.1:1/v1"], "takes no password"),
    ],
)
def test_a_mistake_ends_with_one_line(standin, options, message):
    result = autolabel(StudyFactory(), standin, *options)
    assert (result.exit_code, result.stderr.count("\n"), Run.objects.count()) == (1, 1, 0)
    assert message in result.stderr
    assert "secret" not in result.stderr


def test_a_pilot_with_repeats_does_not_multiply_the_full_run(standin):
    study = StudyFactory(rows=texts(10))
    pilot = summary(study, standin, "--limit", 2, "--repeats", 3)
    full = summary(study, standin)
    assert (full["total"], full["from_cache"], standin.count) == (10, 2, 6 + 8)
    assert summary(study, standin, "--limit", 2, "--repeats", 3) == pilot
    assert (summary(study, standin), standin.count) == (full, 14)


def test_a_limit_holds_after_a_wider_run_was_stopped(standin):
    study, cap = StudyFactory(rows=texts(10)), ["--max-output", 10]
    prices = ["--input-price", 0, "--output-price", 1000]
    assert "Paused at 2 of 10" in autolabel(study, standin, *cap, *prices, "--budget", 0.025).stderr
    result = summary(study, standin, *cap, *prices, "--budget", 1, "--limit", 3)
    assert (result["labelled"], standin.count) == (3, 3)
