"""Real models, loaded by name as a user's are."""

import json
import zipfile

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from annotation.models import LabelSet
from jobs.models import Job
from reception.models import Scorer
from tests.factories import StudyFactory
from tests.test_console.pages import main_of, signed_in, words
from tests.test_llm_autolabel.helpers import command
from tests.test_ponos.helpers import thread_study
from tests.test_reports.helpers import Reader, give
from tests.test_training.classifying import (
    MINI,
    SENTIMENT,
    TOXIC_BERT,
    attempt,
    labelled_study,
    labels_by,
    printed,
    refusal,
    rows,
    train,
)
from tests.test_training.test_distilling import models_root
from tests.workers import run_jobs
from training import predicting
from training.distilling import starting
from training.distilling.plan import Plan
from training.models import Classifier, TrainedModel

__all__ = ["models_root"]

REPLIES = [
    "I love this, thank you!",
    "This is awful.",
    "The train leaves at nine.",
    "Well, it is a thing.",
    "Not bad, not good either.",
    "What a terrible, boring take. " * 120,
    "This is awful.",
    "ok",
]


def tiny(folder, kind="Bert", head="Model", **config):
    """An encoder of that architecture with random weights, in a folder."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINI)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 32, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    model = getattr(transformers, kind + head)(
        getattr(transformers, f"{kind}Config")(**sizes, **config)
    )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def configured(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    return folder


def classify(study, model, outcome, *options):
    return command(
        "classify", study.slug, "--model", model, "--outcome", outcome, "--json", *options
    )


def test_an_encoder_learns_and_loads_in_plain_transformers(tmp_path, settings):
    items = rows(160)
    study = labelled_study(items)
    figures = train(study, "--keep", 40, "--held-out", 0.2, model=MINI)
    assert figures["accuracy"] >= 0.95 > 0.8 > figures["baseline_accuracy"]
    assert figures["losses"][-1][1] < 0.7 * figures["losses"][0][1]
    assert len(figures["held_out_losses"]) == 3
    said, truth = labels_by(study, figures["name"]), {row["id"]: row["class"] for row in items}
    assert len(said) == 64
    assert sum(value == truth[key] for key, value in said.items()) >= 61

    reader = Reader(study, "trained").look()
    assert reader.table("#held-out")["Majority class"][0].startswith(
        f"{figures['baseline_accuracy']:.1%}"
    )
    assert b"Held out" in reader.file("loss.svg")

    command("classifiers", "download", study.slug, figures["name"], "--output", tmp_path / "m.zip")
    zipfile.ZipFile(tmp_path / "m.zip").extractall(tmp_path)
    folder = tmp_path / "all-minilm-l6-v2-on-original"
    assert {path.suffix for path in folder.iterdir()} == {".json", ".md", ".safetensors"}
    assert not any(str(settings.MODELS_ROOT) in path.read_text() for path in folder.glob("*.json"))
    assert f'base_model: "{MINI}"' in (folder / "README.md").read_text()
    plain = transformers.pipeline("text-classification", model=str(folder))
    texts = {row["id"]: row["text"] for row in items}
    theirs = plain([texts[key] for key in said])
    assert [["No", "Yes"].index(each["label"]) for each in theirs] == list(said.values())


@pytest.mark.parametrize("kind", ["Deberta", "DebertaV2"])
@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_deberta_trains_from_a_folder_and_the_seed_decides_the_result(tmp_path, kind):
    attention = {"relative_attention": True, "pos_att_type": ["c2p", "p2c"]}
    base = tiny(tmp_path / "base", kind, max_relative_positions=16, **attention)
    study = labelled_study()
    first, again, other = (train(study, "--epochs", 1, "--seed", n, model=base) for n in (1, 1, 2))
    assert first["losses"] == again["losses"] != other["losses"]
    assert len(labels_by(study, first["name"])) == 10
    assert first["base_model"] == "base"


def test_a_model_that_cannot_be_loaded_is_explained(tmp_path, models_root):
    study, pickled, own_code = labelled_study(), tiny(tmp_path / "pickled"), tiny(tmp_path / "code")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    (own_code / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}'
    )
    (own_code / "own.py").write_text("raise SystemExit('It ran.')")
    damaged = tiny(tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes(b"cut off")
    wordless, foreign = tiny(tmp_path / "wordless"), tiny(tmp_path / "foreign")
    for path in [*wordless.glob("tokenizer*"), *wordless.glob("vocab*")]:
        path.unlink()
    save_file({"other.weight": torch.zeros(1)}, foreign / "model.safetensors")
    named = tiny(tmp_path / "named")
    torch.save(load_file(named / "model.safetensors"), named / "adapter_model.bin")
    for model, cause in [
        (configured(named, transformers_weights="adapter_model.bin"), "safetensors format"),
        (configured(tiny(tmp_path / "k"), attn_implementation="own/kernel"), "code of its own"),
        (configured(tiny(tmp_path / "wide"), intermediate_size=64), "in another size"),
        (wordless, "has no tokenizer"),
        (foreign, "its weights lack"),
        (pickled, "no weights in the safetensors format"),
        (own_code, "code of its own"),
        (damaged, "weights are damaged"),
        (models_root, "lacks a configuration"),
        (tmp_path / "missing", "there is no such folder"),
    ]:
        message = refusal(attempt(study, model=model))
        assert cause in message
        assert str(tmp_path) not in message
    assert not (TrainedModel.objects.exists())
    assert not (any(models_root.iterdir()))


def test_only_a_training_may_make_a_head(tmp_path):
    study, kind = labelled_study(), "ForSequenceClassification"
    headless = configured(tiny(tmp_path / "headless"), architectures=[f"Bert{kind}"])
    mapping = ["--map", "LABEL_1=yes", "--map", "*=no"]
    assert "lack “classifier.bias”" in refusal(classify(study, headless, "toxic", *mapping))
    three = tiny(tmp_path / "three", head=kind, num_labels=3)
    assert len(train(study, "--epochs", 1, model=three)["classes"]) == 2


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "Deberta", "DebertaV2"])
@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_batches_give_the_logits_of_each_text_alone(tmp_path, kind):
    sizes = {"initializer_range": 0.3, "max_position_embeddings": 514, "pad_token_id": 0}
    network = predicting.Network(tiny(tmp_path, kind, "ForSequenceClassification", **sizes))
    with torch.no_grad():
        alone = torch.cat([network.forward([each]) for each in network.tokens(REPLIES)])
    assert network.logits(REPLIES) == pytest.approx(alone.numpy(), abs=1e-4)


def test_lack_of_memory_is_explained(tmp_path, models_root, monkeypatch):
    monkeypatch.setattr(
        predicting.Network, "forward", lambda *_: torch.empty(2**60, dtype=torch.uint8)
    )
    assert "not enough memory" in refusal(attempt(labelled_study(), model=tiny(tmp_path / "base")))
    assert not any(models_root.iterdir())


def test_a_training_stops_at_the_next_step_and_can_start_again(
    tmp_path, models_root, monkeypatch, settings
):
    study, base = labelled_study(), str(tiny(tmp_path / "base"))
    model = starting.create(starting.find_teacher(study, "original"), "toxic", base, Plan())
    client, path = signed_in(study.owner), f"/studies/{study.slug}/models/trained/{model.pk}/"
    forward = predicting.Network.forward

    def stop_at_the_third(*given):
        if Job.objects.get(subject=model.subject).done == 2:
            client.post(path, {"action": "stop"})
        return forward(*given)

    with monkeypatch.context() as patch:
        patch.setattr(predicting.Network, "forward", stop_at_the_third)
        job = starting.start(model)
        run_jobs()
    job.refresh_from_db()
    assert (job.state, job.done, job.total) == ("cancelled", 2, 36)
    assert not any(models_root.iterdir())

    refused = client.post(path, {"action": "run"}, follow=True)
    assert "is not among this server" in refused.content.decode()
    settings.ALLOWED_MODELS = settings.ALLOWED_MODELS | {"encoders": [base]}
    client.post(path, {"action": "run"})
    run_jobs()
    page = words(main_of(client.get(f"/studies/{study.slug}/models/classifiers/")))
    assert "It has labelled 10 of 100 items" in page


def test_a_sentiment_model_gives_the_pipelines_labels_and_is_ranked():
    study = thread_study("+-00", "0--+", reply=lambda n, k: {"reply": REPLIES[4 * n + k]})
    give(study, "A", [1, -1, 0, 0, 0, -1, -1, 1], outcome="sentiment")
    for _ in range(2):
        made = printed(classify(study, SENTIMENT, "sentiment"))
    assert (made["labelled"], Classifier.objects.count()) == (8, 1)
    plain = transformers.pipeline("text-classification", model=SENTIMENT)(REPLIES, truncation=True)
    said = labels_by(study, made["name"], "sentiment")
    assert [said[key] for key in sorted(said)] == [
        {"NEGATIVE": -1, "POSITIVE": 1}[each["label"]] for each in plain
    ]
    assert made["name"] in Reader(study, "ranking").look(outcome="sentiment").text("table")


def test_close_calls_are_computed_again_in_full(tmp_path):
    network = predicting.Network(tiny(tmp_path / "base", head="ForSequenceClassification"))
    network.quick = True
    exact, rough = network.logits(REPLIES), network.logits(REPLIES, rough=True)
    assert (exact != rough).any(axis=1).all()
    found = network.deciding_logits(REPLIES, lambda logits: torch.arange(8).numpy() % 2)
    assert found[::2] == pytest.approx(exact[::2], abs=1e-7)
    assert (found[1::2] == rough[1::2]).all()


def test_toxic_bert_rates_and_scores():
    texts = ["You are a stupid idiot.", "What a lovely garden.", "Thanks for the recipe."]
    study = StudyFactory(rows=[{"id": n, "text": text} for n, text in enumerate(texts)])
    printed(classify(study, TOXIC_BERT, "toxic"))
    assert labels_by(study, "toxic-bert") == {"0": 1, "1": 0, "2": 0}
    printed(classify(study, TOXIC_BERT, "toxic", "--map", "Threat=yes", "--map", "*=no"))
    assert labels_by(study, "toxic-bert #2") == {"0": 0, "1": 0, "2": 0}

    threads = thread_study("--0", "++0", "+-0", each=lambda n: {"comment": texts[n]})
    path = f"/studies/{threads.slug}/reports/scorers/"
    signed_in(threads.owner).post(path, {"action": "classify", "model": TOXIC_BERT})
    run_jobs()
    assert printed(command("scores", "classify", threads.slug, "--json"))[0]["scored"] == 3
    scorer, plain = Scorer.objects.get(), transformers.pipeline("text-classification", TOXIC_BERT)
    for score in scorer.scores.all():
        comment = threads.items().filter(task=score.task).first().fields["comment"]
        wanted = {each["label"]: each["score"] for each in plain(comment, top_k=None)}
        found = torch.frombuffer(bytearray(score.numbers), dtype=torch.float64).tolist()
        assert found == pytest.approx([wanted[c] for c in ["toxic", *scorer.categories]], abs=1e-5)
    assert "toxic-bert (toxic)" in Reader(threads, "two-axes").look().text("main")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (MINI, [], "is not a text classifier"),
        ("no such model", [], "Hugging Face has no such model"),
        (SENTIMENT, [], "Say which value of “toxic” each means: NEGATIVE, POSITIVE."),
        (SENTIMENT, ["--map", "negative=1"], "each means: POSITIVE."),
        (SENTIMENT, ["--map", "negativ=1"], "Did you mean “NEGATIVE”?"),
        (SENTIMENT, ["--map", "negative=2"], "is not a value of toxic"),
        (SENTIMENT, ["--map", "negative=1", "--map", "*=1"], "the same value"),
        (SENTIMENT, ["--map", "negative"], "LABEL=VALUE"),
        (TOXIC_BERT, ["--map", "insult=1"], "when none of the labels applies"),
    ],
)
def test_a_mapping_must_be_whole(model, options, message):
    assert message in refusal(classify(StudyFactory(), model, "toxic", *options))
    assert not (Classifier.objects.exists())
    assert not (LabelSet.objects.filter(kind="model").exists())
