"""Real training, on the smallest models that serve."""

import pytest
from django.conf import settings

from tests.test_estimators.helpers import (
    BAD,
    GOOD,
    MINI,
    SENTIMENT,
    SMOL,
    ask,
    attempt,
    labelled,
    printed,
    refusal,
    rows,
    train,
    unlabelled,
)
from tests.test_llm_autolabel.helpers import command
from training.models import Estimator

pytestmark = pytest.mark.django_db(transaction=True)


def test_sentence_bert_learns(standin):
    from safetensors.torch import load_file

    from training.estimators.sbert import Regressor

    study = labelled(standin)
    found = train(study, "sbert", "--batch-size", 8)
    assert found["mse"]["value"] < 0.03 < 0.2 < found["all"]["baseline"]["mse"]["value"]
    # No word of these was in its training.
    assert ask(study, "Such dumb morons")[0]["ponos"] > 0.6 > ask(study, "Kind pal")[0]["ponos"]
    name = "encoder.layer.0.output.dense.weight"
    tuned = load_file(study.estimators.get().folder / "model.safetensors")[name]
    assert not tuned.equal(Regressor(MINI).encoder.state_dict()[name].cpu())
    (study.estimators.get().folder / "adapter_config.json").write_text("{}")
    assert "holds an adapter" in refusal(command("estimators", "ask", study.slug, "Hello"))


def test_a_tuned_generator_learns_the_communitys_replies():
    study = unlabelled(rows(36))
    printed(
        command("classify", study.slug, "--model", SENTIMENT, "--outcome", "sentiment", "--json")
    )
    found = train(study, "lora", "--replies", 2, "--epochs", 3, "--batch-size", 4)
    estimator = study.estimators.get()
    assert (estimator.plan["model"], estimator.plan["rank"]) == (SMOL, 64)
    assert estimator.facts["last_loss"] < estimator.facts["first_loss"] / 5
    written = [reply for each in estimator.estimates.all() for reply in each.replies]
    assert len(written) == 2 * 12
    assert sum(reply["text"] in (BAD, GOOD) for reply in written) >= 20
    assert found["mse"]["value"] < found["all"]["baseline"]["mse"]["value"]
    (answer,) = ask(study, "You are a stupid idiot<|im_end|>")
    assert len(answer["generated_replies"]) == 2


def test_no_reply_is_empty_or_endless():
    import torch

    from training.estimators.lora import REPLY_TOKENS, Turns

    tokens = torch.tensor([[0] + [1] * REPLY_TOKENS, [1] * REPLY_TOKENS + [0]])
    turns = Turns(start=1, separator=0, replies=1, tick=lambda: None)
    assert turns.steer(tokens, torch.zeros(2, 2)).softmax(1).tolist() == [[1, 0], [0, 1]]
    assert turns.over(tokens, None).tolist() == [False, True]


def test_a_failed_training_leaves_nothing(standin, monkeypatch, tmp_path):
    import torch

    study = labelled(standin)
    before = set(settings.MODELS_ROOT.glob("*"))
    assert "can't be loaded" in refusal(attempt(study, "sbert", "--base-model", tmp_path))
    assert "is no generator" in refusal(attempt(study, "lora", "--base-model", MINI))
    monkeypatch.setattr(torch.Tensor, "backward", lambda _: torch.empty(2**60, dtype=torch.int8))
    assert "not enough memory" in refusal(attempt(study, "sbert"))
    assert (Estimator.objects.count(), set(settings.MODELS_ROOT.glob("*"))) == (0, before)
