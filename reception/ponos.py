"""PONOS and its variants, on arrays with a row for each reply.

`message` numbers the messages from 0. `sentiment` is -1, 0 or 1, and NaN for a reply with no
label. Each result has a row for each of `size` messages, and NaN where it is undefined.
"""

from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement.shares import divide, score_interval

Array = NDArray[Any]

Z = NormalDist().inv_cdf(0.975)


def measure(message: Array, sentiment: Array, size: int) -> dict[str, Array]:
    """`n` labelled replies, `ponos` with Wilson's 95% interval `low` to `high`, and `net`."""
    n = np.bincount(message[~np.isnan(sentiment)], minlength=size)
    share = divide(np.bincount(message, sentiment == -1, size), n)
    low, high = score_interval(share, divide(Z**2, n))
    net = divide(np.bincount(message, np.nan_to_num(sentiment), size), n)
    return {"n": n, "ponos": share, "low": low, "high": high, "net": net}


def weighted(message: Array, sentiment: Array, weight: Array, size: int) -> Array:
    """The negative replies' share of the weight. A weight that is negative or NaN counts as 0."""
    weight = np.where(np.isnan(sentiment), 0, np.fmax(weight, 0))
    negative = np.bincount(message, weight * (sentiment == -1), size)
    return divide(negative, np.bincount(message, weight, size))


def early(message: Array, sentiment: Array, time: Array, k: int, size: int) -> Array:
    """The negative share of the first k replies. Those that tie for the last places share them.

    It is undefined with fewer than k, where one of them has no label, and where a reply has no
    time, since that one may have been first.
    """
    n = np.bincount(message, minlength=size)
    known = (n >= k) & (np.bincount(message, np.isnan(time), size) == 0)
    kth = np.full(size, np.nan)
    kth[known] = time[np.lexsort((time, message))][(np.cumsum(n) - n)[known] + k - 1]
    before, level = time < kth[message], time == kth[message]
    part = divide(k - np.bincount(message, before, size), np.bincount(message, level, size))
    negative = np.bincount(message, (before + level * part[message]) * (sentiment == -1), size)
    known &= np.bincount(message, (before | level) & np.isnan(sentiment), size) == 0
    return np.where(known, negative / k, np.nan)
