import hashlib
import json

import pandas as pd
import pytest
from django.test import Client
from django.urls import reverse

from agreement import Ratings, coefficients
from annotation import deleting, exclusion, sealing
from annotation.models import Dataset, GoldSet, Label, LabelSet, Rater, Study
from jobs import control
from reports.gold import latest_sealing
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.test_gold.helpers import Researcher, command, seal, vote, voted
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

VOTES = [[1, 1, 1], [1, 1, 0], [0, 0, 0], [0, 1, 0], [0, 0, 0]]


def datasheet(study, *options):
    return command("gold", "datasheet", study.slug, *options).stdout


def test_a_sealed_set_stays_as_it_was_and_the_next_gets_a_new_number():
    study = voted(VOTES)
    owner = Researcher(study).seal()
    assert "Gold set 1" in owner.text
    rows, sheet = owner.rows("gold"), datasheet(study)
    assert [row["label"] for row in rows] == [1, 1, 0, 0, 0]
    assert {(row["sealed"], row["gold_set"]) for row in rows} == {(True, 1)}
    assert seal(study)["number"] == 1  # nothing has changed

    Rater.objects.filter(name__in=["P001", "P002"]).update(excluded=True)
    assert (owner.rows("gold"), datasheet(study)) == (rows, sheet)
    assert owner.gold(number="current")[1] == (0, "majority")
    assert seal(study)["number"] == 2
    assert {row["gold_set"] for row in owner.rows("gold")} == {2}
    assert (owner.rows("gold", number=1), datasheet(study, "--number", 1)) == (rows, sheet)
    listed = json.loads(command("gold", "list", study.slug, "--json").stdout)
    assert len({gold["checksum"] for gold in listed}) == 2
    assert listed[1]["checksum"] in command("gold", "list", study.slug).stdout
    with pytest.raises(TypeError):
        GoldSet.objects.first().save()


def test_the_checksum_follows_from_the_export():
    study = voted([*VOTES, [1, 0], []], rows=[{"id": f"é{n}", "text": "a"} for n in range(7)])
    checksum = seal(study, "--keep-ties")["checksum"]
    lines = sorted(
        json.dumps([r["item"], r["label"], r["status"], r["votes"]], sort_keys=True)
        for r in Researcher(study).rows("gold")
        if r["votes"]
    )
    assert hashlib.sha256("\n".join(lines).encode()).hexdigest() == checksum


def test_open_ties_are_sealed_only_by_choice_and_stay_tied():
    study = voted([[1, 0], [1, 1]])
    assert "1 item is still tied" in command("gold", "seal", study.slug).stderr
    owner = Researcher(study).seal(note="Adults only")
    assert "Not sealed. 1 item is still tied" in owner.text
    assert owner.main.textarea.text == "Adults only"
    assert not GoldSet.objects.exists()
    assert "1 was left tied" in owner.seal(keep_ties="on").text
    owner.open().click("Break").answer(toxic="no")
    assert owner.gold() == [(None, "tied"), (1, "majority")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "with --from: a, b"),
        (["--from", "a"], "no labels on toxic"),
        (["--from", "a", "--note", "x" * 5001], "at most 5,000"),
    ],
)
def test_what_cannot_be_sealed_says_why(arguments, message):
    study = StudyFactory(rubrics={"a": "toxicity-plain", "b": "toxicity-plain"})
    result = command("gold", "seal", study.slug, *arguments)
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_set_is_unseen_while_it_is_written_and_cancelling_leaves_nothing(monkeypatch):
    study, write = voted(VOTES), sealing._write

    def write_then_cancel(*arguments):
        write(*arguments)
        assert not study.label_sets().filter(kind="gold").exists()
        control.cancel(latest_sealing(study))

    monkeypatch.setattr(sealing, "_write", write_then_cancel)
    Researcher(study).seal()
    assert latest_sealing(study).state == "cancelled"
    assert (Label.objects.count(), LabelSet.objects.count(), Dataset.objects.count()) == (15, 1, 1)


def test_dawid_skene_outweighs_two_raters_who_guess_and_keeps_the_votes():
    truth = [n % 2 for n in range(32)]
    votes = [[t, t, t, n // 2 % 2, n // 4 % 2] for n, t in enumerate(truth)]
    study = voted([*votes, [1, None, None, 0, 0]])
    owner = Researcher(study)
    assert owner.gold()[-1] == (0, "majority")
    assert "That overruled the majority on 1 item." in owner.seal(method="dawid-skene").text
    *rows, last = owner.rows("gold")
    assert [row["label"] for row in rows] == truth
    assert (last["label"], last["status"], last["votes"]) == (1, "estimated", {"0": 2, "1": 1})
    assert last["posterior"]["1"] > 0.9
    assert sum(last["posterior"].values()) == pytest.approx(1)


def test_dawid_skene_breaks_no_tie_that_it_cannot_tell():
    study = voted([[1, 1, 0, 0], [0, 0, 1, 1]])
    assert "2 items are still tied" in Researcher(study).seal(method="dawid-skene").text
    pair = voted([[1, 1], [0, 0]])
    assert "three labels" in Researcher(pair).seal(method="dawid-skene").text


def test_the_datasheet_has_the_real_figures():
    study = StudyFactory(rows=texts(20), items={"sample": 5, "seed": 7})
    exclusion.exclude(Person(study).start().answer(toxic="no").participant, "Too | <b>fast</b>")
    by_text = dict(zip(sorted(i.fields["text"] for i in study.items()), VOTES, strict=True))
    for n in range(3):
        Person(study).start().work(lambda text, n=n: {"toxic": ["no", "yes"][by_text[text][n]]})
    owner = Researcher(study).seal(note="*Fluent* readers\r\n# only")
    cells = [(i, r, v) for i, row in enumerate(VOTES) for r, v in enumerate(row)]
    alpha = coefficients(Ratings.from_columns(*zip(*cells, strict=True)))["krippendorff_alpha"]
    for words in (
        "We drew 5 items at random from 20 (seed 7). We recruited 4 participants through a link",
        "the rubric “toxicity-plain” (version 1). *Fluent* readers # only.",
        "We excluded 1 rater (Too | <b>fast</b>: 1). That left 15 labels by 3 raters on 5 items",
        f"Krippendorff's α = {alpha.value:.2f} (95% interval",
        "73.3% of pairs",
        "No item was tied. The gold set has 5 labelled items: 60.0% “No” and 40.0% “Yes”.",
        GoldSet.objects.get().checksum,
    ):
        assert words in owner.text
    assert not owner.main.select(".datasheet b, .datasheet em")
    download = owner.client.get(reverse("study-gold-datasheet", args=[study.slug, 1]))
    assert download.content.decode() == datasheet(study)


def test_simulated_votes_are_marked_in_a_demo_and_count_nowhere_else():
    demo, real = (vote(StudyFactory(is_demo=flag), VOTES, simulated=True) for flag in (True, False))
    assert "No votes yet" in Researcher(real).open().text
    owner = Researcher(demo)
    assert {row["simulated"] for row in owner.rows("gold") + owner.rows("labels")} == {True}
    assert seal(demo)["simulated"]
    assert {row["simulated"] for row in owner.rows("gold")} == {True}
    assert "3 were simulated" in datasheet(demo)


def test_a_study_with_gold_can_be_deleted():
    study = voted([[1, 0]])
    Researcher(study).open().click("Break").answer(toxic="no").seal()
    deleting.delete_study(study)
    run_jobs()
    assert not any(model.objects.exists() for model in (Study, GoldSet, LabelSet, Label))


def test_only_members_reach_any_of_it():
    study, other = voted([[1, 0]]), voted([[1, 0]])
    seal(study, "--keep-ties")
    source = study.arms.get().label_set_id
    addresses = {
        reverse(f"study-{name}", args=[study.slug, *rest])
        for name, *rest in [
            ["gold"],
            ["gold-ties", source, "toxic"],
            ["gold-seal", source, "toxic"],
            ["gold-set", 1],
            ["gold-datasheet", 1],
            ["export"],
            ["export-file", "labels"],
        ]
    }
    member, outsider = Researcher(study).client, Researcher(study, UserFactory()).client
    for address in addresses:
        method = "post" if address.endswith("seal/") else "get"
        assert getattr(member, method)(address, follow=True).status_code == 200
        assert getattr(outsider, method)(address).status_code == 404
        assert getattr(Client(), method)(address).url.startswith(reverse("sign-in"))
    theirs = reverse("study-gold-ties", args=[other.slug, source, "toxic"])
    assert "not in the study" in Researcher(other).open(theirs).text


def test_real_ratings_give_the_majority_that_their_file_records(real_data):
    table = pd.read_csv(real_data / "davidson2017" / "labeled_data.csv").head(300)
    counts = table[["hate_speech", "offensive_language", "neither"]].to_numpy().tolist()
    votes = [[1] * (hate + offensive) + [0] * neither for hate, offensive, neither in counts]
    study = voted(votes, rows=[{"text": text} for text in table["tweet"]])
    seal(study)
    rows = Researcher(study).rows("gold")
    assert [row["text"] for row in rows] == list(table["tweet"])
    assert [row["label"] for row in rows] == [int(kind != 2) for kind in table["class"]]
