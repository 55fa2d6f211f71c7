import json

import pytest
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.deleting import delete_study
from jobs.models import Job
from jobs.running import run_step
from reception.models import Digest, Score, Scorer
from reception.scoring import importing, moderation, scorers
from tests.openai_standin import HANG_UP, error
from tests.openai_standin import moderation as scored
from tests.test_llm_autolabel.helpers import command, connect, in_turn
from tests.test_ponos.helpers import downloaded, thread_study
from tests.test_reports.helpers import Reader
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

KEY = "sk-never-to-be-stored"


@pytest.fixture
def study():
    return thread_study("--", "-+", "++", "+0", "-0")


def moderate(study):
    result = command("scores", "moderate", study.slug, "--json")
    return json.loads(result.stdout)[0] if result.exit_code == 0 else result.stderr


def scores(study, **query):
    """By message, as the quadrants' downloads give them."""
    found = {}
    for group in ("both", "reception-only", "text-only", "neither"):
        reader = Reader(study, "messages").look(group=group, **query)
        found |= downloaded(reader, ".actions a") if reader.table("#messages") else {}
    return {key: float(row["score"]) for key, row in found.items()}


def test_moderation_sees_the_comment_alone_and_only_once(study, standin):
    connect(standin)
    assert moderate(study)["scored"] == moderate(study)["scored"] == 5
    [body] = standin.bodies
    assert body["model"] == "omni-moderation-latest"
    assert sorted(body["input"]) == [f"Comment {n}." for n in range(5)]
    sent = scored(["Comment 3."])[1]["results"][0]["category_scores"]
    assert set(sent) == set(moderation.CATEGORIES)
    assert scores(study)["c3"] == max(sent.values())
    assert scores(study, category="hate")["c3"] == sent["hate"]
    assert len(Reader(study, "two-axes").look().table("#correlations")) == 14


@pytest.mark.parametrize(
    "fault",
    [error(400, "Bad input.", param="input"), error(500, "Oops."), (200, {"results": []}, {})],
)
def test_a_failure_is_recorded_for_its_text_alone_and_is_never_0(study, standin, fault):
    connect(standin)
    standin.script = lambda body: fault if "Comment 1." in body["input"] else None
    assert [moderate(study)[key] for key in ("scored", "failed")] == [4, 1]
    assert sorted(scores(study)) == ["c0", "c2", "c3", "c4"]
    reader = Reader(study, "two-axes").look()
    assert "not taken as 0: 1 message" in reader.text("main")
    assert "1 × The server" in reader.follow('a[href$="scorers/"]').text("#scorers")
    standin.script, standin.bodies = lambda body: None, []
    assert moderate(study)["failed"] == 0
    assert [body["input"] for body in standin.bodies] == [["Comment 1."]]
    assert Reader(study, "two-axes").look().download()["n"] == 5


def test_it_waits_as_long_as_it_is_told_to(study, standin, monkeypatch):
    connect(standin)
    standin.script = in_turn(error(429, "Slow down.", headers={"retry-after": "60"}), HANG_UP)
    job = scorers.run(moderation.moderator(study))
    for _ in range(3):
        run_step(job.pk)
    assert len(standin.bodies) == 1
    page = Reader(study, "two-axes").look().follow('a[href$="scorers/"]')
    assert "Waiting to try again" in page.text("#scorers")
    later = moderation.time.time() + 61
    monkeypatch.setattr(moderation.time, "time", lambda: later)
    run_jobs()
    assert (Scorer.objects.get().n_scored, Scorer.objects.get().n_failed) == (5, 0)


def test_endless_throttling_stops_it_and_fails_no_text(study, standin):
    connect(standin)
    standin.script = lambda body: error(429, "Slow down.")
    job = scorers.run(moderation.moderator(study))
    run_jobs()
    job.refresh_from_db()
    assert (job.state, Score.objects.count()) == ("failed", 0)
    assert "keeps throttling" in job.message


def test_the_key_is_sent_and_kept_nowhere(study, standin, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    standin.key = "another"
    assert "refused the key" in (said := moderate(study))
    standin.key, standin.script = KEY, lambda body: error(400, f"Bad, {KEY}.", param="input")
    assert moderate(study)["failed"] == 5
    rows = [*Scorer.objects.all(), *Score.objects.all(), *Job.objects.all()]
    assert KEY not in said + serializers.serialize("json", rows)


def test_a_stopped_import_shows_nothing_and_continues(client, study, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 2)
    client.force_login(study.owner)
    text = "id;text;TOXICITY\nt1_c0;a;0,5\nc1;b;\nc2;c;0\nc3;d;1E-3\nc3;d;0,001\nc9;e;1\n"
    file = SimpleUploadedFile("perspective.csv", text.encode("utf-16"))
    client.post(reverse("study-scorers", args=[study.slug]), {"file": file, "name": "Perspective"})
    run_step(Job.objects.get(kind=importing.KIND).pk)
    scorer = Scorer.objects.get(name="Perspective")
    path = reverse("study-scorer", args=[study.slug, scorer.pk])
    client.post(path, {"action": "stop"})
    assert "No message has a score" in Reader(study, "two-axes").look().text("main")
    client.post(path, {"action": "run"})
    run_jobs()
    assert scores(study) == {"c0": 0.5, "c2": 0, "c3": 0.001}
    assert "less 1 of its rows" in command("scores", "list", study.slug).stdout
    client.post(path, {"action": "remove"})
    assert not Score.objects.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,a,b\nc0,1,1\nc1,1,2\nc2,1,error\n", "row 4: 'error' in “b” is not a number"),
        ("id,a\nc0,1\nc0,2\n", "row 3: an earlier row has this id"),
        ("id,a\nc0r1,1\n", "Theirs look like “c"),
        ("id,a,b\nc0,1,\nx,1,1\n", "“b” has no score"),
        ("id,a\n", "no column of numbers"),
        ("key,a\nc0,1\n", "no column “id”"),
    ],
)
def test_a_faulty_file_imports_nothing(study, tmp_path, text, cause):
    (path := tmp_path / "scores.csv").write_text(text)
    assert cause in command("scores", "import", study.slug, path).stderr
    assert not Scorer.objects.exists()


def test_a_column_of_the_replies_is_no_score_of_their_message():
    study = thread_study("-+", reply=lambda n, k: {"score": k})
    result = command("scores", "import", study.slug, "--column", "score")
    assert "differs among the replies to message c0" in result.stderr


def test_scores_go_with_their_study(study, standin):
    connect(standin)
    moderate(study)
    Reader(study, "two-axes").look()
    delete_study(study)
    run_jobs()
    assert [model.objects.count() for model in (Scorer, Score, Digest)] == [0, 0, 0]
