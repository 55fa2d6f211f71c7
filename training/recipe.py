"""The settings of one training."""

from dataclasses import dataclass

from tabular.errors import InputError

# Each setting's least and greatest value.
RANGES = {
    "epochs": (1, 100),
    "batch_size": (1, 512),
    "learning_rate": (1e-7, 0.1),
    "seed": (0, 2**31 - 1),
}


@dataclass(frozen=True)
class Recipe:
    """Epochs and batch size are those of Hou (2024). The rate is the default of transformers."""

    epochs: int = 3
    batch_size: int = 8
    learning_rate: float = 5e-5
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"Give the {name.replace('_', ' ')} as {least:,} to {most:,}.")
