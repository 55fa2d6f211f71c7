"""What a researcher chooses about a sample of threads. It loads no heavy library."""

from dataclasses import dataclass
from datetime import date

from tabular.errors import InputError

# The files of a ConvoKit corpus that are read.
UTTERANCES = ("utterances.jsonl", "utterances.json")
CONVERSATIONS = "conversations.json"


@dataclass(frozen=True)
class Sampling:
    min_replies: int = 4
    top: int = 7
    sample: int | None = None
    seed: int = 0
    communities: tuple[str, ...] = ()
    since: date | None = None
    """With `until`, the first and last day of the comments, in UTC. Replies may come later."""
    until: date | None = None
    pseudonyms: bool = False

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InputError(f"The first day, {self.since}, is after the last, {self.until}.")
