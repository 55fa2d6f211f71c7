"""What a researcher chooses for an estimator."""

from dataclasses import dataclass
from typing import Any

from tabular.errors import InputError
from training.allowed import Role, names
from training.models import Estimator
from training.recipe import Recipe

Method = Estimator.Method

ROLES: dict[str, Role] = {Method.SBERT: "encoders", Method.LORA: "generators"}
# What each method can be told, besides the split and the seed, with the defaults.
DEFAULTS: dict[str, dict[str, Any]] = {
    Method.TFIDF: {},
    Method.SBERT: {"epochs": 3, "batch_size": 16, "learning_rate": 2e-5},
    Method.LLM: {"replies": 5, "budget": None},
    Method.LORA: {
        "epochs": 1,
        "batch_size": 4,
        "learning_rate": 2e-4,
        "rank": 64,
        "replies": 5,
        "budget": None,
    },
}
RANGES = {
    "held_out": ("held-out share", 0.05, 0.5),
    "split_seed": ("split's seed", 0, 2**31 - 1),
    "rank": ("rank", 1, 256),
    "replies": ("number of replies", 1, 10),
    "budget": ("budget", 0.0001, 10**9),
}


@dataclass(frozen=True)
class Plan(Recipe):
    outcome: str = ""
    held_out: float = 0.2
    split_seed: int = 0
    model: str = ""  # a pretrained model, or the one at `base_url`
    base_url: str = ""
    rank: int = 64
    replies: int = 5
    budget: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, (words, least, most) in RANGES.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise InputError(f"Give the {words} as {least:,} to {most:,}.")

    @classmethod
    def of(cls, estimator: Estimator) -> "Plan":
        return cls(**estimator.plan)


def default_model(method: str) -> str:
    """Among those that the operator allows, a Sentence-BERT before a plain encoder."""
    if method not in ROLES:
        return ""
    if not (listed := names(ROLES[method])):
        raise InputError(f"This server allows no {ROLES[method]}. Name a model.")
    return min(listed, key=lambda name: not name.startswith("sentence-transformers/"))
