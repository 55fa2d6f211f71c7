"""Labels that weigh each rater by their reliability (Dawid and Skene 1979), fitted by EM."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from agreement.counts import tally, vote_table
from agreement.ratings import Floats, Ratings, positions_in
from tabular.errors import InputError

MOST_CELLS = 20_000_000
MOST_ROUNDS = 500
SETTLED = 1e-4
TIE = 1e-3
FEW_RATERS = (
    "Dawid–Skene can't tell who is right unless some item has three labels, "
    "so these labels are the plain vote."
)
UNSETTLED = f"The estimates were still moving after {MOST_ROUNDS} rounds, and are the last round's."


@dataclass(frozen=True, eq=False)
class DawidSkene:
    """`categories` are those that occur. `posterior[i, k]` is the probability that `items[i]` is
    `categories[k]`, and `confusion[r, k, l]` that `raters[r]` says l of an item that is k.

    `labels` has each item's most probable category, or None where the best two are within 0.001.
    `reason` says why there was no fit, or why it did not settle.
    """

    items: list[Any]
    raters: list[Any]
    categories: list[Any]
    labels: list[Any]
    posterior: Floats
    prevalence: Floats
    confusion: Floats
    n_rounds: int
    reason: str | None

    @property
    def accuracy(self) -> Floats:
        """For each rater, the estimated chance of giving an item its true label."""
        return np.asarray(self.confusion.diagonal(axis1=1, axis2=2) @ self.prevalence)

    def decide(self, items: Iterable[Any]) -> Iterator[tuple[Any, Any, str, float | None]]:
        """Each item with its label, a status (estimated, tied or unlabelled) and a probability.

        Where there was no fit, the status is majority in place of estimated, with no probability.
        """
        items, best = list(items), self.posterior.max(axis=1, initial=0).tolist()
        decided = "estimated" if self.n_rounds else "majority"
        for item, at in zip(items, positions_in(self.items, items).tolist(), strict=True):
            if at < 0 or self.labels[at] is None:
                yield item, None, "unlabelled" if at < 0 else "tied", None
            else:
                yield item, self.labels[at], decided, best[at] if self.n_rounds else None

    def as_dict(self) -> dict[str, Any]:
        fields = vars(self) | {"accuracy": self.accuracy}
        return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in fields.items()}


def dawid_skene(ratings: Ratings, smoothing: float = 0.1) -> DawidSkene:
    """Fit the model, starting from the votes. Labels are taken as unordered.

    Each row of a rater's confusion matrix gets `smoothing` labels of the average rater. With 0,
    as in the paper, people with one label each seem blind, and even their unanimous vote is
    overruled by the commonest label. Much more than 0.1 can empty a class in a sparse crowd.
    """
    used, label = np.unique(ratings.label, return_inverse=True)
    categories, q, n = [ratings.categories[k] for k in used], len(used), ratings.n_raters
    if q * (ratings.n_items + n * q) > MOST_CELLS:
        raise InputError(
            f"{q:,} different labels are too many for Dawid–Skene with {n:,} raters and "
            f"{ratings.n_items:,} items. Merge labels, or use the majority."
        )
    if not q:
        return DawidSkene(
            [], [], [], [], np.zeros((0, 0)), np.zeros(0), np.zeros((0,) * 3), 0, None
        )
    size = np.bincount(ratings.item)
    votes = vote_table(ratings)[:, used].toarray()
    said = tally(ratings.item, ratings.rater * q + label, (ratings.n_items, n * q))
    posterior = votes / size[:, None]
    pooled = posterior.T @ votes
    prior = smoothing * pooled / pooled.sum(axis=1, keepdims=True) + 1e-10

    def confusion() -> Floats:
        counts = (said.T @ posterior).reshape(n, q, q).transpose(0, 2, 1) + prior
        return np.asarray(counts / counts.sum(axis=2, keepdims=True))

    rounds = 0
    reason: str | None = UNSETTLED if size.max() > 2 else FEW_RATERS
    while reason is UNSETTLED and rounds < MOST_ROUNDS:
        evidence = said @ np.log(confusion()).transpose(0, 2, 1).reshape(n * q, q)
        evidence = np.asfortranarray(evidence)  # sums along short rows are then much quicker
        evidence += np.log(posterior.mean(axis=0) + 1e-300)
        # Rounded, or EM would grow the last bit of a sum until it broke an exact tie.
        previous, posterior = posterior, softmax(evidence, axis=1).round(10)
        rounds += 1
        if np.abs(posterior - previous).max() < SETTLED:
            reason = None

    leading = posterior > posterior.max(axis=1, keepdims=True) - (TIE if rounds else 1e-12)
    leaders = zip(posterior.argmax(axis=1).tolist(), leading.sum(axis=1).tolist(), strict=True)
    return DawidSkene(
        items=ratings.items,
        raters=ratings.raters,
        categories=categories,
        labels=[categories[best] if count == 1 else None for best, count in leaders],
        posterior=posterior,
        prevalence=posterior.mean(axis=0),
        confusion=confusion(),
        n_rounds=rounds,
        reason=reason,
    )
