import json
from dataclasses import replace

import pytest

from annotation import tallies
from annotation.models import LogEntry, Membership
from reports.pages import PAGES
from tests.factories import UserFactory
from tests.test_api.helpers import Script, label_rows, script_for
from tests.test_gold.helpers import Researcher, vote, voted, voted_on_moods
from tests.test_llm_autolabel.helpers import connect
from tests.workers import run_jobs


def vote_path(api):
    first = api.all("votes/")[0]
    return f"votes/{first['label_set']}/{first['outcome']['name']}/"


def test_a_tie_gets_a_blind_label_and_then_a_decision():
    study = voted_on_moods(["sad glad", "calm calm"])
    judge = Script(UserFactory(), study)
    Membership.objects.create(study=study, user=judge.user, role="adjudicator")
    path = vote_path(judge)
    [tie] = judge.all(f"{path}ties/")
    assert (tie["item"], tie["waits_for"]) == ("t0", "tie_break")
    assert "sad" not in json.dumps(tie)
    judge.get(f"{path}ties/{study.items().get(key='t1').pk}/", 404)

    here = f"{path}ties/{tie['item_id']}/"
    assert "blind" in judge.refusal("post", f"{here}decision/", {"value": "sad", "shown": ""})
    assert list(judge.post(f"{here}label/", 400, answers={"mood": "mad"})["errors"]) == ["mood"]
    tie = judge.post(f"{here}label/", answers={"mood": "calm"})
    assert (tie["waits_for"], tie["votes"]) == ("decision", {"sad": 1, "glad": 1})
    assert judge.all(f"{path}ties/") == [tie]
    script_for(study).post(f"{here}label/", 409, answers={"mood": "sad"})

    assert judge.post(f"{here}decision/", value="glad", shown=tie["shown"])["waits_for"] is None
    assert Researcher(study).gold() == [("glad", "decision"), ("calm", "majority")]
    assert judge.get(path)["counts"] == {"tied": 0}
    assert script_for(study).get(path)["counts"]["decision"] == 1
    assert judge.post(f"{here}withdraw/")["waits_for"] == "decision"


def test_the_questions_to_break_ties_with_are_open_to_an_adjudicator():
    study = voted_on_moods(["sad glad"])
    judge = Script(UserFactory(is_guest=True), study)
    Membership.objects.create(study=study, user=judge.user, role="adjudicator")
    [question] = judge.get(vote_path(judge))["questions"]
    assert [option["name"] for option in question["options"]] == ["sad", "calm", "glad"]


def test_ties_are_paged_and_a_large_set_is_counted_by_a_job(monkeypatch):
    monkeypatch.setattr(tallies, "AT_ONCE", 3)
    api = script_for(voted([(0, 1), (1, 1), (1, 0), (0, 1)]))
    path = vote_path(api)
    assert api.get(path, 202)["job"]["active"]
    api.get(f"{path}ties/", 409)
    run_jobs()
    assert api.get(path)["counts"]["tied"] == 3
    assert sorted(tie["item"] for tie in api.all(f"{path}ties/", limit=2)) == ["t0", "t2", "t3"]


def test_sealing_gives_what_the_page_downloads():
    study = voted([(1, 1), (0, 1)])
    api = script_for(study)
    assert "tied: 1" in api.refusal("post", "gold-sets/", {})
    job = api.finish("post", "gold-sets/", {"keep_ties": True, "note": "Fluent readers."})
    gold = api.get(f"gold-sets/{job['gold_set']}/")
    assert (gold["counts"], gold["sealed_by"]) == ({"majority": 1, "tied": 1}, api.user.username)
    assert api.all("gold-sets/") == [gold]
    assert b"Fluent readers." in api.get("gold-sets/1/datasheet.md")
    file = api.send("get", "exports/gold.csv", headers={"Accept": "text/csv"})
    logged = LogEntry.objects.order_by("pk").values_list("action", "via")
    assert list(logged) == [("seal", "api"), ("export", "api")]
    assert file == Researcher(study).download("gold", format="csv").getvalue()
    assert api.get("exports/gold.csv", exact=True).startswith(b"item,")


def test_sealing_asks_which_labels(study, api):
    assert "no labels" in api.refusal("post", "gold-sets/", {})
    vote(study, [(1, 1)])
    api.finish("post", "labels/", {"name": "crowd", "rows": label_rows((0, 0))})
    assert api.refusal("post", "gold-sets/", {}) == "source: Name one of: plain, crowd."


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("label.csv", "Did you mean “labels”?"),
        ("gold.pdf", "format"),
        ("gold.csv?number=4", "no gold set"),
        ("items.csv?outcome=toxic", "does not apply"),
    ],
)
def test_an_export_that_cannot_be_made(api, path, cause):
    assert cause in api.refusal("get", f"exports/{path}")


def test_a_report_has_the_figures_of_its_page():
    study = voted([(1, 1), (0, 0), (1, 0), (1, 1)])
    api = script_for(study)
    report = api.get("reports/agreement/")
    page = Researcher(study).client.get(f"/studies/{study.slug}/reports/agreement/figures.json")
    assert report["figures"]
    assert report["figures"].items() <= page.json().items()
    assert api.get(f"reports/agreement/{report['files'][0]}")
    assert "“toxic”" in api.refusal("get", "reports/agreement/?outcome=toxik")
    assert "“outcome”" in api.refusal("get", "reports/agreement/?outcom=toxic")
    assert "“agreement”" in api.refusal("get", "reports/agrement/", status=404)


def test_a_large_report_is_a_202_until_it_is_current(monkeypatch):
    monkeypatch.setitem(PAGES, "agreement", replace(PAGES["agreement"], at_once_below=1))
    study = voted([(1, 1), (0, 0)])
    api = script_for(study)
    assert api.get("reports/agreement/", 202)["job"]["active"]
    api.get("reports/agreement/all.zip", 409)
    run_jobs()
    figures = api.get("reports/agreement/")["figures"]
    study.touch()
    assert api.get("reports/agreement/", 202)["figures"] == figures


def test_an_llm_run(api, standin):
    assert "No model is connected" in api.refusal("post", "runs/", {})
    connect(standin)
    assert standin.url not in json.dumps(api.all("connections/"))
    assert api.refusal("post", "runs/", {}) == "budget: Set a budget."
    assert "no Batch API" in api.refusal("post", "runs/", {"budget": 1, "batch": True})
    assert "Unknown key" in api.refusal("post", "runs/", {"budget": 1, "base_url": standin.url})
    estimate = api.post("runs/estimate/", budget=1, limit=3)
    assert (estimate["items"], estimate["requests"][0]["model"]) == (3, "m")

    path = f"runs/{api.post('runs/', 202, budget=1, limit=3)['id']}/"
    assert api.post(f"{path}pause/")["state"] == "paused"
    assert api.post(f"{path}resume/")["state"] == "running"
    assert "Cancel the run" in api.refusal("delete", path)
    run_jobs()
    run = api.get(path)
    assert (run["state"], run["labelled"], run["summary"]["calls"]) == ("done", 3, 3)
    assert len(api.all("labels/", label_set=run["label_set"])) == 3
    assert len(api.all(f"{path}calls/", limit=2)) == 3
    assert api.all(f"{path}calls/", failed=True) == []
    api.delete(path)
    assert api.all("runs/") == api.all("labels/") == []
