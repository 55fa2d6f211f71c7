"""Running a text classifier quickly: each text once, in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch.overrides import TorchFunctionMode

from tabular.errors import InputError
from training import pretrained
from training.loop import runs_in_bfloat16

Logits = NDArray[np.float32]
Tokens = dict[str, list[int]]

MAX_TOKENS = 512
MAX_CHARACTERS = 40 * MAX_TOKENS  # spares the tokenizer the rest of a very long text
TOKENS_ON_A_CPU, TOKENS_ON_A_GPU = 1024, 8192  # in one batch
# bfloat16 moves a lead by up to about a tenth, so it is trusted only with one far above that.
SAFE_MARGIN = 0.5
HAS_MKL = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


class ThroughOneDnn(TorchFunctionMode):
    """Runs linear layers in oneDNN. PyTorch gives float32 to MKL, which is slow on AMD's CPUs."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})


class Network:
    """A classifier with its tokenizer. `tick` is called before each batch, and may raise."""

    def __init__(self, name: str | Path, tick: Callable[[], None] = lambda: None, **head: Any):
        auto_class = transformers.AutoModelForSequenceClassification
        self.model = pretrained.load_model(auto_class, name, **head)
        self.tokenizer = pretrained.load_tokenizer(name)
        self.tick = tick
        if self.tokenizer.pad_token is None:
            raise InputError("This model can't pad its texts, as an encoder does. Choose another.")
        positions = getattr(self.model.config, "max_position_embeddings", MAX_TOKENS)
        self.tokenizer.model_max_length = min(
            MAX_TOKENS, self.tokenizer.model_max_length, positions if positions > 0 else MAX_TOKENS
        )

    @cached_property
    def quick(self) -> bool:
        return runs_in_bfloat16(lambda: self.forward(self.tokens(["A text."])))

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        made = self.tokenizer([text[:MAX_CHARACTERS] for text in texts], truncation=True)
        return [dict(zip(made, row, strict=True)) for row in zip(*made.values(), strict=True)]

    def forward(self, tokens: Sequence[Tokens]) -> torch.Tensor:
        batch = self.tokenizer.pad(list(tokens), return_tensors="pt")
        logits: torch.Tensor = self.model(**batch.to(self.model.device)).logits
        return logits.float()

    def logits(self, texts: Sequence[str], *, rough: bool = False) -> Logits:
        """A row for each text. `rough` computes in bfloat16."""
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        tokens = self.tokens(list(places))
        found = np.empty((len(places), self.model.config.num_labels), np.float32)
        kind = self.model.device.type
        budget = TOKENS_ON_A_CPU if kind == "cpu" else TOKENS_ON_A_GPU
        # Autocast keeps its bfloat16 copies of the weights under no_grad, not in inference mode.
        precision: Any = torch.autocast(kind, torch.bfloat16, enabled=rough)
        if kind == "cpu" and not rough and HAS_MKL:
            precision = ThroughOneDnn()
        with pretrained.memory_explained(), torch.no_grad(), precision:
            for batch in _batches(lengths_of(tokens), budget):
                self.tick()
                found[batch] = self.forward([tokens[at] for at in batch]).cpu().numpy()
        return found[[places[text] for text in texts]]

    def deciding_logits(self, texts: Sequence[str], margin: Callable[[Logits], Logits]) -> Logits:
        """Logits that give the labels of float32, at nearly the speed of bfloat16. `margin` says
        how far each row is from getting another label; the close calls are computed again."""
        found = self.logits(texts, rough=self.quick)
        close = np.flatnonzero(~(margin(found) >= SAFE_MARGIN))
        if self.quick and close.size:
            found[close] = self.logits([texts[at] for at in close.tolist()])
        return found


def lengths_of(tokens: Sequence[Tokens]) -> list[int]:
    return [len(each["input_ids"]) for each in tokens]


def _batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """The longest come first, so that a lack of memory shows at once."""
    order = sorted(range(len(lengths)), key=lambda at: -lengths[at])
    start = 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size
