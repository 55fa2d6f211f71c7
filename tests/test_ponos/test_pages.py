from dataclasses import replace

import pytest
from django.test import Client
from django.urls import reverse

from annotation.ballots import find_ballot
from annotation.models import Study
from jobs.models import Job
from reception.pages import tables
from reports.gold import seal_gold
from reports.pages import PAGES
from tests.factories import StudyFactory, UserFactory, threads
from tests.test_ponos.helpers import downloaded, label, thread_study
from tests.test_reports.helpers import Reader, command
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

REACTIONS = ["----", "---+", "++++", "+++0", "-+00", "-+++", "--++", "0000", "????"]
SCORES = [0.01, 0.9, 0.95, 0.02, 0.3, 0.4, 0.5, 0.6, 0.7]


def scored_study():
    study = thread_study(*REACTIONS, each=lambda n: {"toxicity": SCORES[n], "other": n})
    command("scores", "import", study.slug, "--column", "toxicity", "--column", "other")
    return study


def test_one_angry_reply_does_not_top_the_list_and_no_label_is_not_neutral(monkeypatch):
    monkeypatch.setattr(tables, "A_PAGE", 2)
    study = thread_study("-???", "-----+", "++", "??")
    label(study, "m", "?-", label_set=study.model, status="refused")
    reader = Reader(study, "ponos").look()
    assert list(reader.table("#messages")) == ["Comment 1. c1", "Comment 0. c0"]
    assert reader.table("#messages")["Comment 0. c0"] == ["1 of 4", "1.00 0.21 to 1.00", "−1.00"]
    for words in ["4 unlabelled and 1 failed", "undefined for 1 message with no", "human review"]:
        assert reader.text("main").count(words) == 1
    assert "needs a column comment_time" in reader.text("main")
    rows = downloaded(reader)
    assert [rows["c3"][key] for key in ("n", "ponos", "unlabelled")] == ["0", "", "2"]
    assert list(reader.follow("[aria-label=Pages] a").table("#messages")) == ["Comment 2. c2"]
    reader.look().follow("#messages tbody tr:nth-child(2) a")
    assert reader.text("#replies .bad").startswith("▼ Negative")
    assert reader.text("#replies .warn b").startswith("Failed, left out Unlabelled, left out")


def test_an_arm_and_its_gold_leave_ties_out():
    study = thread_study("+++")
    label(study, "ann", "--+")
    label(study, "bo", "-++")
    gold = seal_gold(find_ballot(study, "arm"), study.owner, keep_ties=True)
    for label_set in (study.arms.get().label_set, gold.label_set):
        row = downloaded(Reader(study, "ponos").look(set=label_set.pk))["c0"]
        assert (row["n"], row["ponos"], row["tied"]) == ("2", "0.5", "1")


def test_early_needs_the_earliest_replies_and_top_replies_are_named():
    orders = [[3, 1, 2], [1, 3, 9], ["", "", ""], ["", "", ""]]
    study = thread_study(
        *["--+"] * 4,
        each=lambda n: {"n_replies": [9, 9, 3, 9][n]},
        reply=lambda n, k: {"order": orders[n][k], "time": 100 + k, "score": [3, -5, 1][k]},
    )
    reader = Reader(study, "ponos").look(early=2)
    rows = downloaded(reader)
    assert [rows[f"c{n}"]["early"] for n in range(4)] == ["0.5", "", "1.0", ""]
    assert rows["c0"]["weighted"] == "0.75"
    assert "Top replies only: for 3 of 4 messages" in reader.text("main")
    assert "Early is undefined for 2 messages" in reader.text("main")


def test_ponos_by_month_and_community_and_a_bad_column_stops_nothing():
    study = thread_study(
        *["--", "-+", "++", "++"],
        each=lambda n: {"community": "ab"[n // 2], "comment_time": f"202{n // 3}-01-0{n + 1}"},
        reply=lambda n, k: {"score": "high"},
    )
    reader = Reader(study, "ponos").look()
    figures = reader.download()
    assert {k: v["value"] for k, v in figures["by_community"].items()} == {"a": 0.75, "b": 0}
    assert {k: v["value"] for k, v in figures["over_time"].items()} == {
        "2020-01": 0.5,
        "2021-01": 0,
    }
    assert "'high' in “score” is not a number" in reader.text("main")
    assert b"2021-01" in reader.file("over-time.svg")
    assert reader.look(community="a").download()["mean"]["value"] == 0.75


def test_the_quadrants_state_their_rule_and_lead_to_their_messages():
    reader = Reader(scored_study(), "two-axes").look()
    counts = [cells[0] for cells in reader.table("#quadrants").values()]
    assert counts == ["1", "1", "1", "5"]
    assert list(reader.table("#unflagged")) == ["Comment 0. c0"]
    assert list(reader.table("#well-received")) == ["Comment 2. c2"]
    assert list(reader.table("#scorers")) == ["toxicity and other"]
    assert b"Neither: 5" in reader.file("plane.svg")
    assert downloaded(reader)["c0"]["score"] == "0.01"
    assert list(reader.follow("#quadrants tbody a").table("#messages")) == ["Comment 1. c1"]
    rule = reader.look(quantile=0.5).text("#quadrants .help")
    assert "0.25: 37.5% are high, and 2 lie exactly on it" in rule
    assert "62.5% are high" in reader.look(quantile=0.5, ties="high").text("#quadrants .help")
    assert "no message has both" in reader.look(least=5).text(".notice.bad")


def test_equal_messages_still_get_a_plot():
    study = thread_study("++", "++", each=lambda n: {"toxicity": 0})
    command("scores", "import", study.slug, "--column", "toxicity")
    for ties in ("low", "high"):
        reader = Reader(study, "two-axes").look(ties=ties)
        assert "ρ is undefined" in reader.text(".lead")
        assert reader.file("plane.pdf").startswith(b"%PDF")


def test_an_extreme_becomes_a_study_that_is_no_random_sample():
    study = scored_study()
    reader = Reader(study, "two-axes").look()
    for _ in range(2):
        reader.client.post(reader.page.select_one('form[action*="send"]')["action"])
    made = Study.objects.exclude(pk=study.pk).get()
    assert [item.key for item in made.items().order_by("pk")] == [f"c0r{k}" for k in range(4)]
    assert "1 of 8 messages in the group “Badly received but unflagged”" in made.dataset.selection
    made.owner = study.owner
    label(made, "ann", "---+")
    again = Reader(made, "ponos").look()
    assert "don't generalise" in again.file("messages.md").decode()
    assert "unflagged" in downloaded(again)["c0"]["selection"]


def test_a_large_study_needs_a_job_only_when_its_labels_change(monkeypatch):
    monkeypatch.setitem(PAGES, "two-axes", replace(PAGES["two-axes"], at_once_below=0))
    reader = Reader(study := scored_study(), "two-axes")
    assert reader.look().page.select(".job")
    run_jobs()
    assert reader.look(quantile=0.6).download()["n"] == 8
    assert not Job.objects.filter(state="queued").exists()
    label(study, "m", "?" * 32 + "-", label_set=study.model)
    assert reader.recompute().download()["n"] == 9


def test_the_pages_are_for_members_and_for_studies_of_threads():
    plain = Reader(StudyFactory()).look()
    assert "PONOS" not in plain.text(".report-pages")
    assert "no threads" in Reader(StudyFactory(), "ponos").look().text(".empty")
    assert "No reply has a label" in Reader(thread_study("?"), "ponos").look().text(".empty")
    assert "Add a scorer" in Reader(thread_study("-"), "two-axes").look().text(".empty")
    study, other = scored_study(), Client()
    other.force_login(UserFactory())
    for method, name, *rest in [
        *(("get", "study-report", page) for page in ("ponos", "two-axes", "messages", "thread")),
        ("get", "study-messages", "csv"),
        ("post", "study-messages-send"),
        ("post", "study-scorers"),
        ("post", "study-scorer", study.scorers.first().pk),
    ]:
        path = reverse(name, args=[study.slug, *rest])
        assert getattr(other, method)(path).status_code == 404
        assert getattr(Client(), method)(path).status_code == 302


def test_the_leading_sentences_say_what_was_counted():
    study = thread_study(
        *REACTIONS, each=lambda n: {"toxicity": SCORES[n], "community": "ab"[n // 4 % 2]}
    )
    command("scores", "import", study.slug, "--column", "toxicity")
    lead = Reader(study, "two-axes").look().text(".lead")
    assert "2 of 8 messages (25%): 1 badly received only, and 1 flagged only by “toxicity”" in lead
    for page in ("ponos", "two-axes", "messages"):
        assert "4 messages in “b”" in Reader(study, page).look(community="b").text(".lead")
    assert "by the sentiment labels" in Reader(study, "ponos").look().text(".lead")
    thread = Reader(study, "thread")
    leads = " ".join(thread.look(task=n + 1).text(".lead") for n in range(len(REACTIONS)))
    assert "3 of its 4 labelled replies are negative" in leads
    assert "c8 has no PONOS, since none of its replies has a label" in leads


@pytest.mark.parametrize("n_replies", [4, 9])
def test_every_list_and_download_says_if_it_is_of_top_replies(n_replies):
    study = thread_study(*REACTIONS, each=lambda n: {"toxicity": SCORES[n], "n_replies": n_replies})
    command("scores", "import", study.slug, "--column", "toxicity")
    files = {"ponos": "spread.svg", "two-axes": "correlations.tex", "messages": "messages.csv"}
    for page, name in files.items():
        reader = Reader(study, page).look()
        assert ("Top replies only" in reader.text("main")) == (n_replies > 4)
        assert (b"top replies only" in reader.file(name)) == (n_replies > 4)


def test_a_study_with_the_right_rubric_is_told_that_it_lacks_items():
    study = StudyFactory(rows=threads(1), rubrics={"arm": "reply-reaction"})
    Study.objects.update(dataset=None, state="draft")
    assert "Add its items first" in Reader(study, "ponos").look().text(".empty")


def test_any_scores_from_a_demos_items_are_marked_as_simulated():
    study = thread_study(*REACTIONS, each=lambda n: {"toxicity": SCORES[n]})
    Study.objects.update(is_demo=True)
    command("scores", "import", study.slug, "--column", "toxicity")
    assert b"simulated scores" in Reader(study, "two-axes").look().file("plane.svg")
