"""The link that Prolific fills in, and what an arrival's copy of it says."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from recruitment.privacy import PROLIFIC_ID

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
QUERY = "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)
PLAIN = re.compile(r"[A-Za-z0-9][\w.@-]{0,63}", re.ASCII)


class Arrival(NamedTuple):
    person: str
    study: str
    session: str

    @property
    def looks_like_a_trial(self) -> bool:
        """Prolific does not document a preview's ids, so this must turn nobody away."""
        return not all(map(PROLIFIC_ID.fullmatch, self))


class TurnedAway(Exception):
    """`reason` picks the words of recruitment/turned_away.html."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def arrival_in(query: Mapping[str, object]) -> Arrival:
    values = [str(query.get(name, "")).strip() for name in PARAMETERS]
    if any("{" in value or "%" in value for value in values):
        raise TurnedAway("unfilled")
    if not all(map(PLAIN.fullmatch, values)):
        raise TurnedAway("incomplete")
    return Arrival(*map(normal_id, values))


def normal_id(text: str) -> str:
    """Capitals make no second person."""
    return text.lower() if PROLIFIC_ID.fullmatch(text) else text
