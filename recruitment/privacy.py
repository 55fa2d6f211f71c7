"""Keeping Prolific's ids out of whatever is written down."""

import re

PROLIFIC_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])", re.IGNORECASE)
IN_A_LINK = re.compile(r"\b(PROLIFIC_PID|SESSION_ID|prolific_token|pass)=[^&\s\"']+")


def without_ids(text: str) -> str:
    return PROLIFIC_ID.sub("[id]", IN_A_LINK.sub(r"\1=[id]", text))
