"""What is trained on and what is kept out, with the baseline, which trains in a moment."""

import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from annotation import deleting
from annotation.models import Label, LabelSet
from annotation.studies import copy_study
from tests.factories import StudyFactory
from tests.test_llm_autolabel.helpers import command
from tests.test_ponos.helpers import thread_study
from tests.test_reports.helpers import Reader, give, imported_set, model_set
from tests.test_training.classifying import (
    attempt,
    labelled_study,
    labels_by,
    printed,
    refusal,
    rows,
    train,
)
from tests.workers import run_jobs
from training import extra, folders, labelling
from training.distilling import tfidf
from training.distilling.examples import Example, split
from training.distilling.scoring import score
from training.estimators.managing import label_sources
from training.models import Classifier, TrainedModel
from training.texts import fingerprint

NAME = "TF-IDF on original"


@pytest.fixture(autouse=True)
def models_root(transactional_db, settings, tmp_path):
    settings.MODELS_ROOT = tmp_path / "models"
    settings.MODELS_ROOT.mkdir()
    return settings.MODELS_ROOT


@pytest.fixture
def trained_on(monkeypatch):
    """The texts of the latest training."""
    seen, real = set(), tfidf.train

    def watch(texts, classes):
        seen.clear()
        seen.update(texts)
        return real(texts, classes)

    monkeypatch.setattr(tfidf, "train", watch)
    return seen


def retweet(row):
    return row | {
        "id": f"rt-{row['id']}",
        "text": f"RT @someone: {row['text'].upper()}!! http://t.example/x",
    }


def test_it_learns_with_no_extra_and_labels_only_what_it_has_not_seen(trained_on, monkeypatch):
    monkeypatch.setattr(extra, "installed", lambda: False)
    monkeypatch.setattr(labelling, "CHUNK", 30)
    monkeypatch.setattr(labelling, "STEP_SECONDS", 0)
    items = rows(200)
    study = labelled_study(items)
    figures = train(study)
    assert (figures["n_training"], figures["n_held_out"]) == (180, 20)
    unseen = {row["id"]: row["class"] for row in items if row["text"] not in trained_on}
    assert labels_by(study, NAME) == unseen
    assert figures["accuracy"] == figures["macro_f1"] == 1
    assert figures["baseline_accuracy"] == list(unseen.values()).count(0) / 20 < 0.8
    assert "pip install '.[models]'" in refusal(attempt(study, model="FacebookAI/roberta-base"))


def test_the_papers_design_in_one_study(trained_on):
    items = rows(150)
    items += [retweet(row) for row in items[:10]]
    study = labelled_study(items, rubrics={"criteria": "toxicity-criteria"})
    truth = [row["class"] for row in items]
    give(study, "llm", truth, label_set=model_set(study, name="llm"))
    for person in "AB":
        give(study, person, truth[:40])
    for teacher in ("llm", "original"):
        figures = train(study, labels=teacher)
        assert (figures["left_out"]["kept"], figures["left_out"]["duplicate"]) == (40, 10)
        assert len(trained_on) == 99
        assert trained_on <= {row["text"] for row in items[40:150]}
        assert labels_by(study, figures["name"]).keys() >= {row["id"] for row in items[:40]}
    assert labels_by(study, "TF-IDF on llm, toxic").keys() == labels_by(study, NAME).keys()
    for page in ("models", "ranking", "alt-test", "prevalence", "disputed", "compare", "agreement"):
        reader = Reader(study, page).look(outcome="toxic")
        assert not reader.page.select(".notice.bad")
    shown = Reader(study, "models").look(outcome="toxic").text("main")
    assert all(name in shown for name in ("TF-IDF on llm", NAME, "llm"))


def test_the_papers_design_in_two_studies(trained_on):
    theirs = rows(40)
    people = StudyFactory(rows=theirs)
    study = labelled_study(rows(100, start=40) + [retweet(row) for row in theirs[:5]])
    assert train(study, "--evaluate-on", people.slug)["left_out"]["duplicate"] == 5
    assert labels_by(people, NAME) == {row["id"]: row["class"] for row in theirs}

    later = StudyFactory(rows=[*rows(5, start=200), retweet({"id": 0, "text": min(trained_on)})])
    counts = printed(
        command("classify", later.slug, "--model", NAME, "--from", study.slug, "--json")
    )
    assert (counts["labelled"], counts["trained_on"]) == (5, 1)
    assert command("classifiers", "remove", study.slug, NAME).exit_code == 0
    assert len(labels_by(people, NAME)) == 40


def test_items_are_kept_for_people_who_have_yet_to_label(trained_on):
    study = labelled_study()
    assert train(study, "--keep", 25)["left_out"]["kept"] == 25
    first = {item.fields["text"] for item in study.items().filter(task__lt=25)}
    assert len(first) == 25
    assert not first & trained_on


def test_people_of_a_copy_and_of_a_small_import_count_too():
    study = labelled_study()
    give(copy_study(study, study.owner), "A", [0] * 10)
    give(study, "expert", [None] * 10 + [0] * 7, label_set=imported_set(study))
    give(study, "bot", [0] * 100, simulated=True)
    assert train(study)["left_out"]["kept"] == 17


def test_from_peoples_labels_it_learns_the_majority_and_is_judged_on_the_rest():
    items = rows(100)
    study, truth = StudyFactory(rows=items), [row["class"] for row in items]
    give(study, "A", truth)
    give(study, "B", [1 - value for value in truth[:10]] + truth[10:])
    give(study, "C", [None] * 4 + truth[4:])
    give(study, "careless", [1] * 100, excluded=True)
    figures = train(study, labels="plain")
    assert (figures["left_out"]["tied"], figures["n_training"], figures["accuracy"]) == (4, 86, 1)
    assert len(labels_by(study, "TF-IDF on plain")) == 14


def test_an_arm_on_few_items_is_kept_from_a_crowds_labels():
    items = rows(100)
    study, truth = StudyFactory(rows=items), [row["class"] for row in items]
    crowd = imported_set(study, "crowd")
    for name in "AB":
        give(study, name, truth, label_set=crowd)
    give(study, "expert", truth[:20])
    assert train(study, labels="crowd")["left_out"]["kept"] == 20


def test_a_pupil_leaves_out_what_its_teacher_saw(trained_on):
    study = labelled_study(rows(200))
    train(study, "--limit", 80)
    by_teacher = {item.key for item in study.items() if item.fields["text"] in trained_on}
    pupil = train(study, labels=NAME)
    assert len(labels_by(study, pupil["name"])) == pupil["n_held_out"]
    assert not by_teacher & labels_by(study, pupil["name"]).keys()


def threads_to_learn():
    items = rows(160)
    signs = "".join("+-"[row["class"]] for row in items)
    reactions = [signs[at : at + 4] for at in range(0, 160, 4)]
    return thread_study(*reactions, reply=lambda n, k: {"reply": items[4 * n + k]["text"]})


def test_a_model_that_skips_its_training_texts_does_not_take_over_ponos():
    study = threads_to_learn()
    before, undated = Reader(study, "ponos").look().download(), {"computed_at": None}
    name = train(study, labels=study.model.name, outcome="sentiment")["name"]
    assert len(labels_by(study, name, "sentiment")) == 16
    assert Reader(study, "ponos").look().download() | undated == before | undated
    assert [each.name for each in label_sources(study)] == [study.model.name, name]


def test_replies_that_are_read_with_their_comment_are_held_out_with_it(trained_on):
    study, fields = threads_to_learn(), ["--field", "comment", "--field", "reply"]
    figures = train(study, *fields, labels=study.model.name, outcome="sentiment")
    assert figures["n_held_out"] == 16
    assert len({text.partition("\n\n")[0] for text in trained_on}) == 36
    lora = ["--method", "lora", "--instrument", figures["name"]]
    assert "give away the held-out" in refusal(command("estimators", "train", study.slug, *lora))


def test_a_model_of_simulated_labels_is_marked_and_stays_in_demos():
    items = rows(60)
    study = StudyFactory(rows=items, is_demo=True)
    give(study, "bot", [row["class"] for row in items], simulated=True)
    name = train(study, labels="plain")["name"]
    assert Classifier.objects.get().label_set.raters.get().simulated
    assert Reader(study, "trained").look().download()["simulated"]
    real = StudyFactory()
    assert "demo" in refusal(command("classify", real.slug, "--model", name, "--from", study.slug))


@given(st.lists(st.integers(0, 200), min_size=40, unique=True), st.integers(0, 9), st.randoms())
def test_no_text_is_on_both_sides(numbers, seed, chance):
    numbers += chance.choices(numbers[:10], k=30)
    examples = [Example(str(n), n % 2, fingerprint(str(n))) for n in numbers]
    training, held_out = split(examples, 0.1, seed)
    assert sorted(training + held_out) == sorted(examples)
    assert not {each.text for each in training} & {each.text for each in held_out}
    assert len(held_out) == round(len(examples) / 10)
    assert split(examples[::-1], 0.1, seed)[1] == held_out


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    truth, said = zip(*pairs, strict=True)
    held_out = [Example("", value, bytes([n % 250])) for n, value in enumerate(truth)]
    wanted = f1_score(truth, said, labels=sorted(set(truth)), average="macro")
    assert score(held_out, said)["macro_f1"] == pytest.approx(wanted)


def test_texts_without_letters_or_in_other_scripts_stay_apart():
    texts = ["😀", "😡", "你好", "再见", "@ann", "@bob", "art @ann", "a @ann"]
    assert len(set(map(fingerprint, texts))) == len(texts)
    assert fingerprint("Fish &amp; chips") == fingerprint("fish & chips.")


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (rows(12), [], "leaves 12 different texts to learn from"),
        (rows(60), ["--keep", 50], "Left out: 50 kept for human evaluation"),
        ([row | {"class": 1} for row in rows(60)], [], "Every item to train on is “Yes”"),
        (rows(60), ["--labels", "orignal"], "Did you mean “original”?"),
        (rows(60), ["--labels", "plain"], "leaves 0 different texts"),
        (rows(60), ["--outcome", "rude"], "has no outcome “rude”"),
        (rows(60), ["--field", "class"], "have no field “class”"),
        (rows(60), ["--name", "Original"], "named “Original” already"),
        (rows(60), ["--epochs", 0], "Give the epochs as 1 to 100"),
        (rows(60), ["--learning-rate", "nan"], "Give the learning rate"),
    ],
)
def test_a_mistake_ends_with_one_line_and_leaves_nothing(models_root, items, options, message):
    assert message in refusal(attempt(labelled_study(items), *options))
    assert not TrainedModel.objects.exists()
    assert not LabelSet.objects.filter(kind="model").exists()
    assert not any(models_root.iterdir())


@pytest.mark.parametrize(
    ("error", "message"),
    [(OSError(28, "No space left on device"), "disk is full"), (MemoryError(), "enough memory")],
)
def test_a_lack_of_room_leaves_no_half_written_model(models_root, monkeypatch, error, message):
    def save(model, folder):
        (folder / "half").write_text("{")
        raise error

    monkeypatch.setattr(tfidf, "save", save)
    assert message in refusal(attempt(labelled_study()))
    assert not any(models_root.iterdir())


def test_deleting_a_study_removes_its_models(models_root):
    study, other = labelled_study(), labelled_study()
    for each in (study, other):
        train(each)
    (models_root / f"{study.trained_models.get().folder_name}.killed.draft").mkdir()
    deleting.delete_study(study)
    run_jobs()
    assert list(models_root.iterdir()) == [TrainedModel.objects.get().folder]
    assert Classifier.objects.get().study == other


def test_the_download_works_as_its_card_says(tmp_path, models_root):
    study, file = labelled_study(), tmp_path / "model.zip"
    train(study)
    assert command("classifiers", "download", study.slug, NAME, "--output", file).exit_code == 0
    zipfile.ZipFile(file).extractall(tmp_path)
    card = (tmp_path / "tf-idf-on-original" / "README.md").read_text()
    code = card.split("```")[1].removeprefix("python").replace("A text to label.", "what an idiot")
    done = subprocess.run([sys.executable, "-Ic", code], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"[1]"]

    listed = printed(command("classifiers", "list", study.slug, "--json"))
    assert (listed["trained"][0]["accuracy"], listed["raters"][0]["trained_on"]) == (1, 90)
    assert "1.000" in command("classifiers", "list", study.slug).stdout
    command("export", study.slug, "labels", "--output", path := tmp_path / "labels.jsonl")
    assert [json.loads(line)["rater"] for line in path.read_text().splitlines()].count(NAME) == 10

    folders.remove(TrainedModel.objects.get().folder)
    assert "weights are gone" in refusal(
        command("classifiers", "download", study.slug, NAME, "--output", file)
    )
    command("classifiers", "remove", study.slug, NAME)
    run_jobs()
    assert Label.objects.count() == 100
