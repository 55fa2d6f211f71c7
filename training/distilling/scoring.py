"""How well predictions match the held-out labels."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np

from agreement.classification import classification
from agreement.estimate import mean_share
from agreement.ratings import encode
from criteria import Value
from training.distilling.examples import Example


def score(held_out: Sequence[Example], predicted: Sequence[Value]) -> dict[str, Any]:
    """Macro-F1 is over the classes among the held-out labels. The interval samples whole units."""
    truth = [example.value for example in held_out]
    texts = [example.unit.hex() for example in held_out]
    right = np.array([a == b for a, b in zip(truth, predicted, strict=True)], float)
    accuracy = asdict(mean_share("Accuracy", right, encode(texts)[0], ""))
    by_class: list[dict[str, Any]] = []
    for value in dict.fromkeys(truth):
        found = classification(truth, predicted, value)
        figures = {name: getattr(found, name).value for name in ("precision", "recall", "f1")}
        by_class.append({"value": value} | figures)
    return {
        "accuracy": accuracy["value"],
        "low": accuracy["low"],
        "high": accuracy["high"],
        "macro_f1": fmean(each["f1"] for each in by_class),
        "by_class": by_class,
    }
