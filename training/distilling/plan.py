"""What a researcher can choose about a training."""

from dataclasses import dataclass

from tabular.errors import InputError
from training.recipe import Recipe

FEWEST_TEXTS = 30
MOST_ITEMS = 200_000


@dataclass(frozen=True)
class Plan(Recipe):
    """`keep` is the number of items, from the start of the order in which annotators get them,
    that are kept for people. `limit` is the most items to use, held-out ones included."""

    held_out: float = 0.1
    keep: int = 0
    limit: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0.01 <= self.held_out <= 0.5:
            raise InputError("Give the held-out share as 0.01 to 0.5.")
        if not 0 <= self.keep < 2**31:
            raise InputError("Give the number of items to keep for people as 0 or more.")
        if self.limit is not None and not FEWEST_TEXTS <= self.limit <= MOST_ITEMS:
            raise InputError(f"Give the limit as {FEWEST_TEXTS} to {MOST_ITEMS:,} items.")
