"""A Sentence-BERT with a linear head, fine-tuned on PONOS."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

from tabular.errors import InputError
from training import loop, pretrained
from training.estimators import ridge
from training.estimators.plans import Plan
from training.estimators.threads import Example, Prompt

MAX_TOKENS = 256
HEAD = "head.safetensors"


class Regressor(torch.nn.Module):
    def __init__(self, name: str | Path) -> None:
        super().__init__()
        self.tokenizer = pretrained.load_tokenizer(name)
        self.encoder = pretrained.load_model(transformers.AutoModel, name)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 1, device=pretrained.device())

    def embed(self, texts: list[str]) -> torch.Tensor:
        """The mean of the tokens, at length 1, as Sentence-BERT was trained to give it."""
        limit = min(MAX_TOKENS, self.tokenizer.model_max_length)
        batch = self.tokenizer(
            texts, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        ).to(pretrained.device())
        tokens = self.encoder(**batch).last_hidden_state.float()
        return torch.nn.functional.normalize((tokens * batch["attention_mask"][..., None]).sum(1))

    def forward(self, texts: list[str]) -> torch.Tensor:
        # No matrix product, which autocast would round to three digits.
        return (self.embed(texts) * self.head.weight).sum(1) + self.head.bias


def train(
    examples: Sequence[Example], plan: Plan, folder: Path, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """The head starts as a ridge regression on the frozen encoder. A random one would spend a
    small study's few steps on undoing its own noise."""
    loop.seed(plan)
    model, texts = Regressor(plan.model).eval(), [each.prompt.message for each in examples]
    frozen = torch.empty(len(texts), model.head.in_features)
    with torch.no_grad():
        for batch in _by_length(texts, plan.batch_size):
            frozen[batch] = model.embed([texts[at] for at in batch]).cpu()
            progress(0, 0)
        start = ridge.fit(frozen.numpy(), examples)
        model.head.weight.copy_(torch.tensor(start.coef_))
        model.head.bias.fill_(float(start.intercept_))
    ponos = torch.tensor([example.ponos for example in examples], device=pretrained.device())

    def loss_of(batch: list[int]) -> torch.Tensor:
        return torch.nn.functional.mse_loss(model([texts[at] for at in batch]), ponos[batch])

    losses = loop.fit(model, list(map(len, texts)), loss_of, plan, progress)
    model.encoder.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)
    save_file(model.head.state_dict(), folder / HEAD)
    return {"losses": losses}


def estimate(prompts: Sequence[Prompt], plan: Plan, folder: Path) -> Iterator[dict[int, float]]:
    if any(folder.glob("adapter_*")):  # from an archive, it would lead transformers to any path
        raise InputError("Its folder holds an adapter, which a Sentence-BERT never has.")
    model, texts = Regressor(folder).eval(), [prompt.message for prompt in prompts]
    model.head.load_state_dict(load_file(folder / HEAD))
    for batch in _by_length(texts, plan.batch_size):
        with torch.no_grad():
            values = model([texts[at] for at in batch]).tolist()
        yield dict(zip(batch, values, strict=True))


def _by_length(texts: Sequence[str], size: int) -> list[list[int]]:
    order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
    return [order[start : start + size] for start in range(0, len(order), size)]
