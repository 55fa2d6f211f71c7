"""The training loop that all fine-tuning shares."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from tabular.errors import InputError
from training.pretrained import device, memory_explained
from training.recipe import Recipe

POOL = 16  # batches that are drawn together, and then cut by length
WARM_UP = 0.1


def seed(recipe: Recipe) -> None:
    """Call it before a model is loaded, since a new head's weights are random."""
    transformers.set_seed(recipe.seed)


def fit(
    model: torch.nn.Module,
    lengths: Sequence[int],
    loss_of: Callable[[list[int]], torch.Tensor],
    recipe: Recipe,
    progress: Callable[[int, int], None],
    after_epoch: Callable[[], None] = lambda: None,
) -> list[float]:
    """AdamW, with a rate that rises and then falls in straight lines. Returns each step's loss.

    `lengths` has each example's tokens, and `loss_of` gives the mean loss of some examples, by
    index. `progress` is called at each step and may raise, as a cancelled job's does.
    """
    weights = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0, fused=True)
    n_steps = recipe.epochs * math.ceil(len(lengths) / recipe.batch_size)
    schedule: Any = transformers.get_scheduler("linear", optimizer, int(WARM_UP * n_steps), n_steps)
    chance, losses = random.Random(recipe.seed), list[float]()
    progress(0, n_steps)
    model.eval()
    quick = runs_in_bfloat16(lambda: loss_of([0]))
    with memory_explained():
        for _ in range(recipe.epochs):
            model.train()
            for batch in batches(lengths, recipe.batch_size, chance):
                with torch.autocast(device().type, torch.bfloat16, enabled=quick):
                    loss = loss_of(batch)
                if not loss.isfinite():
                    raise InputError("The loss grew without bound. Choose a lower learning rate.")
                loss.backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                losses.append(loss.item())
                progress(len(losses), n_steps)
            model.eval()
            after_epoch()
    return losses


def batches(lengths: Sequence[int], size: int, chance: random.Random) -> list[list[int]]:
    """One epoch in a random order. A batch's examples are of like length, so little is padding."""
    order = chance.sample(range(len(lengths)), len(lengths))
    made = []
    for start in range(0, len(order), POOL * size):
        pool = sorted(order[start : start + POOL * size], key=lengths.__getitem__)
        made += [pool[at : at + size] for at in range(0, len(pool), size)]
    chance.shuffle(made)
    return made


def runs_in_bfloat16(forward: Callable[[], object]) -> bool:
    """Some architectures fail under autocast, as the first DeBERTa does, so one pass tries it."""
    if not has_bfloat16():
        return False
    try:
        with torch.no_grad(), torch.autocast(device().type, torch.bfloat16):
            forward()
    except RuntimeError:
        return False
    return True


def has_bfloat16() -> bool:
    """Where the hardware only emulates it, it is slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
