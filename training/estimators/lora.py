"""A generator of replies, tuned on the training side's threads with LoRA.

An example is the topic, the message and its replies, with a separator after each. The separator
is the tokenizer's end-of-text token, which every generator has and no user's text can spell.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import load_file

from tabular.errors import InputError
from training import loop, pretrained
from training.allowed import short
from training.estimators.plans import Plan
from training.estimators.threads import Example, Prompt

CONTEXT_TOKENS, MESSAGE_TOKENS, REPLY_TOKENS = 48, 160, 48
ALPHA = 16
TOP_P = 0.95
WRITTEN_PER_TRAINED = 8  # writing keeps no gradients, so its batches can be larger
WIDTH_STEP = 16
IGNORED = -100


class Generator:
    def __init__(self, plan: Plan) -> None:
        loop.seed(plan)
        self.tokenizer = pretrained.load_tokenizer(plan.model)
        self.separator = self.tokenizer.eos_token_id
        if self.separator is None:
            raise InputError(f"“{short(plan.model)}” is no generator: it has no end-of-text token.")
        dtype = torch.bfloat16 if loop.has_bfloat16() else torch.float32
        base = pretrained.load_model(transformers.AutoModelForCausalLM, plan.model, dtype=dtype)
        # Its own settings would stop it at the first separator.
        base.generation_config = transformers.GenerationConfig()  # type: ignore[no-untyped-call]
        config = peft.LoraConfig(
            r=plan.rank,
            lora_alpha=ALPHA,
            use_rslora=True,
            target_modules="all-linear",
            task_type="CAUSAL_LM",
        )
        self.model: Any = peft.get_peft_model(base, config)

    def tokens(self, text: str, most: int) -> list[int]:
        plain = {"add_special_tokens": False, "split_special_tokens": True}
        return list(self.tokenizer(text[: 30 * most], **plain)["input_ids"][:most])

    def opening(self, prompt: Prompt) -> list[int]:
        begin = self.tokenizer.bos_token_id
        return [
            *([] if begin is None else [begin]),
            *self.tokens(f"Topic: {prompt.context}", CONTEXT_TOKENS),
            *self.tokens(f"\nComment: {prompt.message}", MESSAGE_TOKENS),
            *self.tokens("\nReplies:", 10),
            self.separator,
        ]

    def padded(self, rows: Sequence[list[int]], side: str) -> dict[str, torch.Tensor]:
        return {
            "input_ids": _pad(rows, self.separator, side),
            "attention_mask": _pad([[1] * len(row) for row in rows], 0, side),
        }


def train(
    examples: Sequence[Example], plan: Plan, folder: Path, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    generator, rows, targets = Generator(plan), [], []
    for example in filter(lambda example: example.replies, examples):
        opening, replies = generator.opening(example.prompt), []
        for reply in example.replies[: plan.replies]:
            replies += [*generator.tokens(reply.strip(), REPLY_TOKENS), generator.separator]
        rows.append(opening + replies)
        targets.append([IGNORED] * len(opening) + replies)

    def loss_of(batch: list[int]) -> torch.Tensor:
        inputs = generator.padded([rows[at] for at in batch], "right")
        labels = _pad([targets[at] for at in batch], IGNORED, "right")
        loss: torch.Tensor = generator.model(**inputs, labels=labels, use_cache=False).loss
        return loss

    # Autocast would only turn peft's float32 copy of each input back into bfloat16.
    with disable_input_dtype_casting(generator.model):
        losses = loop.fit(generator.model, list(map(len, rows)), loss_of, plan, progress)
    generator.model.save_pretrained(folder, save_embedding_layers=False)
    return {"losses": losses}


def write(
    prompts: Sequence[Prompt], plan: Plan, folder: Path, tick: Callable[[], None]
) -> Iterator[dict[int, list[str]]]:
    """The replies to some prompts at a time, by index. `tick` may raise, to stop it."""
    generator = Generator(plan)
    peft.set_peft_model_state_dict(generator.model, load_file(folder / "adapter_model.safetensors"))
    openings = [generator.opening(prompt) for prompt in prompts]
    order = sorted(range(len(prompts)), key=lambda at: len(openings[at]))
    size, separator = WRITTEN_PER_TRAINED * plan.batch_size, generator.separator
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        inputs = generator.padded([openings[at] for at in batch], "left")
        turns = Turns(inputs["input_ids"].shape[1], separator, plan.replies, tick)
        written = generator.model.eval().generate(
            **inputs,
            do_sample=True,
            top_k=50,
            top_p=TOP_P,
            max_new_tokens=plan.replies * (REPLY_TOKENS + 1),
            pad_token_id=separator,
            logits_processor=[turns.steer],
            stopping_criteria=[turns.over],
        )
        found = {}
        for at, row in zip(batch, written[:, turns.start :].tolist(), strict=True):
            parts = [list(run) for parting, run in groupby(row, separator.__eq__) if not parting]
            texts = generator.tokenizer.batch_decode(
                parts[: plan.replies], skip_special_tokens=True
            )
            found[at] = texts
        yield found


class Turns:
    """Holds a generator to a number of replies, none of them empty or endless."""

    def __init__(self, start: int, separator: int, replies: int, tick: Callable[[], None]) -> None:
        self.start, self.separator, self.replies, self.tick = start, separator, replies, tick

    def steer(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        recent = tokens[:, -REPLY_TOKENS:] == self.separator
        scores[recent[:, -1], self.separator] = -torch.inf
        too_long = ~recent.any(1)
        scores[too_long] = -torch.inf
        scores[too_long, self.separator] = 0
        return scores

    def over(self, tokens: torch.Tensor, scores: object, **_: Any) -> torch.Tensor:
        self.tick()
        return (tokens[:, self.start :] == self.separator).sum(1) >= self.replies


def _pad(rows: Sequence[list[int]], value: int, side: str) -> torch.Tensor:
    """To few different widths, since a CPU builds and keeps a kernel for each."""
    width = -(-max(map(len, rows)) // WIDTH_STEP) * WIDTH_STEP
    gaps = [[value] * (width - len(row)) for row in rows]
    pairs = zip(gaps, rows, strict=True)
    padded = [gap + row if side == "left" else row + gap for gap, row in pairs]
    return torch.tensor(padded, device=pretrained.device())
