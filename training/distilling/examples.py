"""Choosing the examples to train on, and those to hold out."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from agreement.vote import majority
from criteria import Value
from reports.reading import read_labels
from reports.sources import Kind, Source
from reports.wording import count, value_label
from tabular.errors import InputError
from training import texts
from training.distilling import keeping
from training.distilling.plan import FEWEST_TEXTS, MOST_ITEMS, Plan
from training.models import TrainedModel

# Why a labelled item is not used.
LEFT_OUT = {
    "kept": "kept for human evaluation",
    "duplicate": "with the same text as a kept item",
    "tied": "on which the raters tied",
    "empty": "with no text",
    "over_limit": "beyond the limit",
}


class Example(NamedTuple):
    text: str
    value: Value
    fingerprint: bytes
    thread: bytes = b""  # the fingerprint of the shared fields, if the model reads any

    @property
    def unit(self) -> bytes:
        """Examples with the same one are held out, and sampled, together."""
        return self.thread or self.fingerprint


@dataclass(frozen=True)
class Examples:
    """`classes` are the outcome's values that occur in training, in the outcome's order."""

    training: list[Example]
    held_out: list[Example]
    classes: list[Value]
    left_out: dict[str, int]


def gather(model: TrainedModel, source: Source) -> Examples:
    plan, outcome = Plan(**model.plan), source.outcomes[model.outcome]
    labels = dict(_labels(source, model.outcome))
    kept = keeping.kept_items(source, plan.keep)
    items = [
        (pk, text, texts.fingerprint(text))
        for pk, text in texts.read(model.dataset, model.fields)
        if pk in labels or pk in kept
    ]
    barred = {mark for pk, _, mark in items if pk in kept} | keeping.kept_elsewhere(model)
    shared = [name for name in model.fields if name in model.dataset.shared_fields]
    contexts = texts.read(model.dataset, shared) if shared else ()
    threads = {pk: texts.fingerprint(text) for pk, text in contexts if text and pk in labels}
    usable: list[Example] = []
    left_out = dict.fromkeys(LEFT_OUT, 0)
    for pk, text, mark in (item for item in items if item[0] in labels):
        if mark in barred:
            left_out["kept" if pk in kept else "duplicate"] += 1
        elif (value := labels[pk]) is None or not text:
            left_out["tied" if text else "empty"] += 1
        elif len(usable) == plan.limit:
            left_out["over_limit"] += 1
        else:
            usable.append(Example(text, value, mark, threads.get(pk, b"")))
    _check_size(usable, left_out, source)
    training, held_out = split(usable, plan.held_out, plan.seed)
    present = {example.value for example in training}
    if unknown := {example.value for example in usable} - set(outcome.categories or ()):
        raise InputError(f"“{source.name}” has “{min(map(str, unknown))}”, unlike the rubric now.")
    if len(present) < 2:
        raise InputError(
            f"Every item to train on is “{value_label(outcome, training[0].value)}”. A classifier "
            "needs examples of two classes or more."
        )
    classes = [value for value in outcome.categories or () if value in present]
    return Examples(training, held_out, classes, left_out)


def split(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], ...]:
    """Equal texts stay on one side, as do replies that are read with the same comment. Labels
    play no part, so two label sets on the same items hold the same ones out."""

    def lot(example: Example) -> bytes:
        return hashlib.blake2b(b"%d %b" % (seed, example.unit)).digest()

    wanted = max(1, round(share * len(examples)))
    training: list[Example] = []
    held_out: list[Example] = []
    for _, same in groupby(sorted(examples, key=lot), attrgetter("unit")):
        group = list(same)
        (held_out if len(held_out) + len(group) <= wanted else training).extend(group)
    if not held_out:
        raise InputError("The texts repeat too often for any to be held out. Hold out more.")
    return training, held_out


def describe(left_out: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {LEFT_OUT[why]}" for why in LEFT_OUT if (n := left_out[why]))


def _labels(source: Source, outcome: str) -> Iterator[tuple[int, Value | None]]:
    """Each item's majority, and None for a tie. Of a model's repeats the first counts."""
    query = source.counted()
    if source.kind == Kind.MODEL:
        query = query.filter(rater=min(source.raters, default=0))
    labels = read_labels(query, "values", lambda done, total: None)
    given = zip(labels.item.tolist(), np.asarray(labels.record).tolist(), strict=True)
    for item, rows in groupby(given, lambda row: row[0]):
        votes = Counter(labels.records[record].get(outcome) for _, record in rows)
        del votes[None]  # not asked
        if votes or source.kind == Kind.GOLD:  # a sealed tie has no value
            yield item, majority(votes)


def _check_size(usable: Sequence[Example], left_out: dict[str, int], source: Source) -> None:
    if len(usable) > MOST_ITEMS:
        raise InputError(f"A training takes at most {MOST_ITEMS:,} items. Give it a limit.")
    if (n := len({example.fingerprint for example in usable})) < FEWEST_TEXTS:
        message = (
            f"Too little data: “{source.name}” leaves {count(n, 'different text')} to learn from, "
            f"and a training needs {FEWEST_TEXTS}."
        )
        if any(left_out.values()):
            message += f" Left out: {describe(left_out)}."
        if left_out["kept"]:
            message += " Train on the people's own labels, or on items that they have not had."
        raise InputError(message)
