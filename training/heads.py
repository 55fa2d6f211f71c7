"""What a pretrained classifier can say, and what that means for an outcome."""

import json
from collections import abc
from dataclasses import dataclass
from pathlib import Path

from criteria import Outcome, Value
from tabular.errors import InputError, did_you_mean
from training.allowed import NOT_FOUND, shown

OTHERWISE = "*"

# From the model's labels to the outcome's values. `OTHERWISE` stands for all that is not named.
Mapping = dict[str, Value]


@dataclass(frozen=True)
class Head:
    """With `multi`, each label has a probability of its own, and several or none can apply."""

    labels: tuple[str, ...]
    multi: bool

    def find(self, word: str) -> str:
        exact = [word] if word in self.labels else []
        for label in exact or self.labels:
            if label.casefold() == word.casefold():
                return label
        raise InputError(f"The model has no label “{word}”. {did_you_mean(word, self.labels)}")


def head_of(name: str) -> Head:
    """Reads only its configuration, so a page can ask without loading PyTorch."""
    import httpx2
    from huggingface_hub import hf_hub_download

    try:
        folder = Path(name)
        path = folder / "config.json" if folder.is_dir() else hf_hub_download(name, "config.json")
        config = dict(json.loads(Path(path).read_bytes()))
    except (OSError, ValueError, TypeError, httpx2.HTTPError) as error:
        cause = "its folder has no readable config.json." if Path(name).is_dir() else NOT_FOUND
        raise InputError(f"The model “{shown(name)}” can't be loaded: {cause}") from error
    kinds, problem = config.get("architectures") or [], config.get("problem_type")
    if (
        not any(kind.endswith("SequenceClassification") for kind in kinds)
        or problem == "regression"
    ):
        raise InputError(f"“{shown(name)}” is not a text classifier. An encoder needs training.")
    named = config.get("id2label") or {n: f"LABEL_{n}" for n in range(config.get("num_labels", 2))}
    labels = tuple(str(named[key]) for key in sorted(named, key=int))
    return Head(labels, problem == "multi_label_classification" or len(labels) == 1)


def guess(head: Head, outcome: Outcome) -> Mapping:
    """By name: “NEGATIVE” is the value negative, and “toxic” is 1 of the outcome toxic."""
    for label in head.labels:
        if label.casefold() == outcome.name.casefold() and {*(outcome.categories or ())} == {0, 1}:
            return {label: 1, OTHERWISE: 0}
    found = {}
    for label in head.labels:
        try:
            found[label] = outcome.parse(label)
        except InputError:
            continue
    return found


def read_mapping(head: Head, outcome: Outcome, written: abc.Mapping[str, str]) -> Mapping:
    """From the user's words or, with none, by name. Every answer of the model must get a value."""
    mapping = {
        word if word == OTHERWISE else head.find(word): outcome.parse(value)
        for word, value in written.items()
    } or guess(head, outcome)
    missing = [label for label in head.labels if label not in mapping]
    if len(missing) == len(head.labels) or (
        missing and not head.multi and OTHERWISE not in mapping
    ):
        raise InputError(f"Say which value of “{outcome.name}” each means: {', '.join(missing)}.")
    if head.multi and OTHERWISE not in mapping:
        raise InputError(f"Say which value it is when none of the labels applies (“{OTHERWISE}”).")
    possible = {mapping.get(label, mapping.get(OTHERWISE)) for label in head.labels}
    if len({*mapping.values()} if head.multi else possible) < 2:
        raise InputError("With this mapping every item would get the same value.")
    return mapping
