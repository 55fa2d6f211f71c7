"""Marked words: offsets checked against the text, and quotations located in it."""

import re
from typing import Any

from criteria.problems import quoted
from tabular.errors import InputError

MAX_SPANS = 500
MAX_QUOTED = 20_000  # characters, or twice a longer text. Each costs time to look for.
MALFORMED = "A mark needs a start and an end, or the exact words."


def clean_spans(marks: Any, text: str | None) -> list[dict[str, Any]]:
    """Sorted, unique spans. Without `text`, only marks that carry offsets and words will do."""
    marks = marks if isinstance(marks, list | tuple) else [marks]
    if len(marks) > MAX_SPANS:
        raise InputError(f"Mark at most {MAX_SPANS} passages.")
    spans: dict[tuple[int, int], str] = {}
    quotations = []
    for mark in marks:
        if isinstance(mark, dict) and mark.keys() == {"text"}:
            mark = mark["text"]
        if isinstance(mark, str):
            quotations.append(mark.strip())
        else:
            start, end, words = _check(mark, text)
            spans[start, end] = words
    if sum(map(len, quotations)) > (most := max(MAX_QUOTED, 2 * len(text or ""))):
        raise InputError(f"Quote at most {most:,} characters in all.")
    for quotation in filter(None, quotations):
        if text is None:
            raise InputError(f"The text is needed to find {quoted(quotation)} in it.")
        places = _occurrences(quotation, text)
        start, end = next((place for place in places if place not in spans), places[0])
        spans[start, end] = text[start:end]
    return [{"start": s, "end": e, "text": words} for (s, e), words in sorted(spans.items())]


def check_text(text: str) -> str:
    """Refuses what a database or a UTF-8 file can't hold."""
    if bad := re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"Remove the character U+{ord(bad[0]):04X}, which is not text.")
    return text


def _check(mark: object, text: str | None) -> tuple[int, int, str]:
    if isinstance(mark, dict) and mark.keys() <= {"start", "end", "text"}:
        start, end, words = mark.get("start"), mark.get("end"), mark.get("text")
    elif isinstance(mark, list | tuple) and len(mark) == 2:
        start, end, words = mark[0], mark[1], None
    else:
        raise InputError(MALFORMED)
    if type(start) is not int or type(end) is not int:
        raise InputError(MALFORMED)
    if not 0 <= start < end or (text is not None and end > len(text)):
        raise InputError("A mark is empty or lies outside the text.")
    if text is None:
        if not isinstance(words, str) or len(words) != end - start:
            raise InputError("Without the text, a mark needs words that match its start and end.")
        return start, end, check_text(words)
    if words is not None and words != text[start:end]:
        raise InputError(f"The text from {start} to {end} is not {quoted(words)}.")
    return start, end, text[start:end]


def _occurrences(quotation: str, text: str) -> list[tuple[int, int]]:
    """Where `quotation` stands, best first. Parts of words count only if no whole word does."""
    if len(quotation) <= 2 * len(text):
        # People and models retype white space and apostrophes.
        words = r"\s+".join(re.sub("['’]", "['’]", re.escape(w)) for w in quotation.split())
        for pattern in (rf"(?<!\w){words}(?!\w)", words):
            if found := list(re.finditer(pattern, text, re.IGNORECASE)):
                return [m.span() for m in sorted(found, key=lambda m: m[0] != quotation)]
    raise InputError(f"{quoted(quotation)} is not in the text. Use its exact words.")
