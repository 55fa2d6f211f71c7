"""Parting messages by post, so that no thread is on both sides."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tabular.errors import InputError
from training.texts import fingerprint

LEAST_TRAINING, LEAST_HELD_OUT = 20, 10
LEAST_POSTS = 3  # on each side
ENOUGH_HELD_OUT = 2000  # each costs a generator's time or an LLM's fee


class Message(NamedTuple):
    task: int
    post: str
    ponos: float
    text: str


def part(messages: Sequence[Message], share: float, seed: int) -> tuple[list[Message], ...]:
    """The training side and the held-out side. A copy of a held-out text is on neither."""
    sizes = Counter(message.post for message in messages)
    if len(sizes) < 2 * LEAST_POSTS:
        raise InputError(
            f"Too little data: the messages that have a PONOS come from {len(sizes)} of the "
            f"{2 * LEAST_POSTS} different posts that a split by post needs."
        )
    wanted = min(max(share * len(messages), LEAST_HELD_OUT), ENOUGH_HELD_OUT)
    posts: set[str] = set()
    n = 0
    for post in sorted(sizes, key=lambda post: _lot(seed, post)):
        if n >= wanted and len(posts) >= LEAST_POSTS:
            break
        if sizes[post] <= len(messages) / 2:  # or it would leave little to train on
            posts.add(post)
            n += sizes[post]
    held_out = [message for message in messages if message.post in posts]
    seen = {fingerprint(message.text) for message in held_out}
    training = [m for m in messages if m.post not in posts and fingerprint(m.text) not in seen]
    if len(training) < LEAST_TRAINING or len(held_out) < LEAST_HELD_OUT:
        raise InputError(
            f"Too little data: {len(training)} messages to train on and {len(held_out)} to hold "
            f"out. It takes at least {LEAST_TRAINING} and {LEAST_HELD_OUT}."
        )
    if len({message.ponos for message in training}) == 1:
        raise InputError(
            f"Every training message has a PONOS of {training[0].ponos:g}, so there is nothing "
            "to learn."
        )
    return training, held_out


def _lot(seed: int, post: str) -> bytes:
    return hashlib.sha256(f"{seed}:{post}".encode()).digest()
