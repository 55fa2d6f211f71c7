"""From texts to values of an outcome, for each kind of classifier."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, softmax

from criteria import Value
from tabular.errors import InputError
from training import extra
from training.heads import OTHERWISE, Head, Mapping, head_of

if TYPE_CHECKING:
    from training.models import Classifier
    from training.predicting import Logits, Network

# Each text's value, and the probability of the label that decided it.
Decisions = list[tuple[Value, float]]
Decide = Callable[[Sequence[str]], Decisions]


def load(classifier: "Classifier", tick: Callable[[], None]) -> Decide:
    trained = classifier.trained
    if not (classifier.pretrained or (trained and trained.has_weights)):
        raise InputError("The model's weights are not on this server any more.")
    if trained and trained.is_tfidf:
        from training.distilling import tfidf

        baseline = tfidf.load(trained.folder)
        return lambda texts: _likeliest(baseline.predict_proba(texts), trained.values)
    extra.require()
    from training.predicting import Network

    if trained:
        # It may have come in an archive, and transformers would follow this file to any path.
        if (trained.folder / "adapter_config.json").exists():
            raise InputError("The model's folder holds an adapter, which no training here writes.")
        return one_of(Network(trained.folder, tick), trained.values)
    head = head_of(classifier.pretrained)
    return mapped(Network(classifier.pretrained, tick), head, classifier.mapping)


def mapped(network: "Network", head: Head, mapping: Mapping) -> Decide:
    if head.multi:
        return _any_of(network, head, mapping)
    return one_of(
        network, [mapping[each if each in mapping else OTHERWISE] for each in head.labels]
    )


def one_of(network: "Network", values: Sequence[Value]) -> Decide:
    return lambda texts: _likeliest(softmax(network.deciding_logits(texts, _lead), axis=1), values)


def _any_of(network: "Network", head: Head, mapping: Mapping) -> Decide:
    """The likeliest of the mapped labels, if its probability is above a half."""
    places = [at for at, label in enumerate(head.labels) if label in mapping]
    values = [mapping[OTHERWISE], *(mapping[head.labels[at]] for at in places)]

    def contest(logits: "Logits") -> "Logits":
        return np.insert(logits[:, places], 0, 0, axis=1)

    def decide(texts: Sequence[str]) -> Decisions:
        logits = network.deciding_logits(texts, lambda found: _lead(contest(found)))
        chances = expit(np.abs(logits[:, places].max(axis=1))).tolist()
        return [*zip((values[at] for at in contest(logits).argmax(axis=1)), chances, strict=True)]

    return decide


def _likeliest(chances: "Logits", values: Sequence[Value]) -> Decisions:
    return [(values[row.argmax()], float(row.max())) for row in chances]


def _lead(logits: "Logits") -> "Logits":
    ranked = np.sort(logits, axis=1)
    return ranked[:, -1] - ranked[:, -2]
