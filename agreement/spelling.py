"""Labels as people type them: which cells mean the same label, and which mean none."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tabular.errors import InputError, did_you_mean

Label = str | int | float
Meaning = str | Decimal

NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})(e[+-]?\d{1,2})?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
WHOLE = re.compile(r"[+-]?(0|[1-9]\d*)([.,]0*)?")
# What R, pandas, SQL, Excel and Stata write for no value. "none" is often a real answer.
NO_VALUE = {"na", "n/a", "#n/a", "<na>", "nan", "null", "."}
FAILED_FORMULAS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
# In these spellings only, since "Nan" is a name and "null" a word to be labelled.
NO_ID = {"", "NA", "N/A", "n/a", "<NA>", "NaN", "NULL", *FAILED_FORMULAS}
SYNONYMS = {"y": "yes", "true": "yes", "n": "no", "false": "no"}
# Not a sign at either end, which tells the grade A- from A.
PUNCTUATION = re.compile(r"""[ _.,;:!*`'"‘’“”\u200b\ufeff]|\b-\b""")
REMEDY = "List the real labels with --categories, or those that mean no label with --missing."


@dataclass(frozen=True)
class Scale:
    """What the user says about the labels, in the words that they typed."""

    level: str = "nominal"
    categories: Sequence[str] = ()
    missing: Sequence[str] = ()


@dataclass(frozen=True)
class Reading:
    """The label that each cell stands for, or None, and remarks on cells that were not literal."""

    labels: dict[str, Label | None]
    categories: list[Label] | None
    notes: list[str]


def read_labels(cells: Mapping[str, int], scale: Scale, place: Callable[[str], str]) -> Reading:
    """Interpret cells, given with their counts. `place` says where a cell first occurs."""
    listed = {_meaning(text): text for text in scale.categories}
    if len(listed) < len(scale.categories):
        raise InputError("--categories lists one label twice.")
    missing = {"", *map(_meaning, scale.missing)}
    spellings: dict[Meaning, list[str]] = {}
    for cell in sorted(cells, key=lambda cell: (-cells[cell], cell)):
        if (meaning := _meaning(cell)) not in missing:
            spellings.setdefault(meaning, []).append(cell)

    notes = []
    if listed or all(isinstance(m, Decimal) or m in NO_VALUE for m in spellings):
        for meaning in [m for m in spellings if m in NO_VALUE and m not in listed]:
            notes.append(f"“{spellings.pop(meaning)[0]}” was read as no label.")
    if doubt := _first_doubt(spellings, listed, scale.level):
        raise InputError(f"In {place(doubt[0])}, the label “{doubt[0]}” {doubt[1]}")

    names = listed or {meaning: spelled[0] for meaning, spelled in spellings.items()}
    values = {meaning: _label(meaning, name, scale.level) for meaning, name in names.items()}
    labels: dict[str, Label | None] = dict.fromkeys(cells)
    for meaning, spelled in spellings.items():
        labels.update(dict.fromkeys(spelled, values[meaning]))
        if len(spelled) > 1:
            notes.append(f"“{'”, “'.join(spelled[:5])}” were read as one label.")
    return Reading(labels, list(values.values()) if listed else None, notes)


def _meaning(cell: str) -> Meaning:
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    number = text.replace("−", "-")
    if NUMBER.fullmatch(number) and not THOUSANDS_OR_DECIMALS.fullmatch(number):
        return Decimal(number.replace(",", "."))
    return text


def _label(meaning: Meaning, name: str, level: str) -> Label:
    """A number where it is one. A nominal code such as 007 or 2.10 stays as it was typed."""
    if isinstance(meaning, str) or (level == "nominal" and not WHOLE.fullmatch(name)):
        return name
    return int(meaning) if meaning == int(meaning) else float(meaning)


def _first_doubt(
    spellings: dict[Meaning, list[str]], listed: dict[Meaning, str], level: str
) -> tuple[str, str] | None:
    """A cell that might become a category by accident, and the end of a sentence about it."""
    words = {m: spelled[0] for m, spelled in spellings.items() if isinstance(m, str)}
    if listed:
        for meaning, (cell, *_) in spellings.items():
            if meaning not in listed:
                return cell, f"is not among --categories. {did_you_mean(cell, listed.values())}"
        return None
    for word, cell in words.items():
        if THOUSANDS_OR_DECIMALS.fullmatch(word):
            return cell, "may have a decimal or a thousands comma. Write it without a comma."
        if word in NO_VALUE:
            return cell, f"may be an answer or a missing one. {REMEDY}"
        if cell in FAILED_FORMULAS:
            return cell, "is a spreadsheet's error. Correct it, or list it with --missing."
        if level in ("interval", "ratio"):
            return cell, f"is not a number, which the {level} level needs."
        if len(words) < len(spellings):
            return cell, f"is a word among numbers. {REMEDY}"
        if level == "ordinal":
            return cell, "has no known order. List the labels with --categories, lowest first."
    alike: dict[str, str] = {}
    for word, cell in words.items():
        bare = PUNCTUATION.sub("", word) or word
        if (other := alike.setdefault(SYNONYMS.get(bare, bare), cell)) != cell:
            return cell, f"may mean “{other}”. Spell them alike, or list both with --categories."
    return None
