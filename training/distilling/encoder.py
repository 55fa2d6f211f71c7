"""Fine-tuning a pretrained encoder as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from jobs.models import Job
from training import loop
from training.distilling.examples import Examples
from training.predicting import Network, lengths_of
from training.recipe import Recipe


@dataclass(frozen=True)
class Tuned:
    """`predicted` has a class for each held-out example, and `held_out_losses` one an epoch."""

    network: Network
    predicted: list[int]
    losses: list[float]
    held_out_losses: list[float]

    def save(self, folder: Path) -> None:
        self.network.model.save_pretrained(folder)
        self.network.tokenizer.save_pretrained(folder)


def fine_tune(
    base_model: str, examples: Examples, names: Sequence[str], recipe: Recipe, job: Job
) -> Tuned:
    """The last epoch's model is the result: picking the best would flatter the held-out figures."""
    loop.seed(recipe)
    network = Network(
        base_model,
        lambda: job.progress(job.done, job.total),
        id2label=dict(enumerate(names)),
        label2id={name: place for place, name in enumerate(names)},
        problem_type="single_label_classification",
        new_head=True,
    )
    place = {value: at for at, value in enumerate(examples.classes)}
    tokens = network.tokens([example.text for example in examples.training])
    wanted = torch.tensor([place[example.value] for example in examples.training])
    # A class that training never saw has no logit, and so no loss.
    truth = torch.tensor([place.get(example.value, -1) for example in examples.held_out])
    by_epoch: list[torch.Tensor] = []

    def loss_of(batch: list[int]) -> torch.Tensor:
        logits = network.forward([tokens[at] for at in batch])
        return cross_entropy(logits, wanted[batch].to(logits.device))

    def evaluate() -> None:
        by_epoch.append(torch.from_numpy(network.logits([each.text for each in examples.held_out])))

    losses = loop.fit(network.model, lengths_of(tokens), loss_of, recipe, job.progress, evaluate)
    held_out = [cross_entropy(each, truth, ignore_index=-1).nan_to_num() for each in by_epoch]
    return Tuned(network, by_epoch[-1].argmax(1).tolist(), losses, [*map(float, held_out)])
