"""The text that a classifier reads of an item, and when two texts count as the same."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from annotation.models import Dataset, Study
from tabular.errors import InputError, did_you_mean

CHUNK = 5000
PRINT_SIZE = 8
_TRIMMINGS = re.compile(r"https?://\S+|\brt\s*(?=@)|@\w+")


def dataset_of(study: Study) -> Dataset:
    if study.dataset is None:
        raise InputError(f"“{study}” has no items yet.")
    return study.dataset


def choose_fields(study: Study, named: Sequence[str] = ()) -> list[str]:
    """By default those that are an item's own: a reply, without its comment."""
    dataset = dataset_of(study)
    for name in named:
        if name not in dataset.fields:
            hint = did_you_mean(name, dataset.fields)
            raise InputError(f"The items of “{study}” have no field “{name}”. {hint}")
    return list(dict.fromkeys(named)) or dataset.own_fields


def fields_like(study: Study, fields: Sequence[str]) -> list[str]:
    """For a model from another study: the fields of the same names, or else the default."""
    return choose_fields(study, fields if set(fields) <= set(dataset_of(study).fields) else ())


def text_of(values: Mapping[str, str], fields: Sequence[str]) -> str:
    return "\n\n".join(filter(str.strip, (values.get(name, "") for name in fields)))


def read(dataset: Dataset, fields: Sequence[str], after: int = 0) -> Iterator[tuple[int, str]]:
    """Each item with its text, in the shuffled order. No cursor is left open."""
    rows = dataset.items.order_by("pk").values_list("pk", "fields")
    while chunk := list(rows.filter(pk__gt=after)[:CHUNK]):
        yield from ((pk, text_of(values, fields)) for pk, values in chunk)
        after = chunk[-1][0]


def fingerprint(text: str) -> bytes:
    """Equal for texts that differ only in case, spacing, punctuation, emoji, links and @mentions,
    as a retweet does from its tweet."""
    plain = unicodedata.normalize("NFKC", html.unescape(text)).casefold()
    letters = re.sub(r"[\W_]+", "", _TRIMMINGS.sub("", plain)) or "".join(plain.split())
    return hashlib.blake2b(letters.encode(errors="replace"), digest_size=PRINT_SIZE).digest()


def unpack(packed: bytes | memoryview) -> set[bytes]:
    whole = bytes(packed)
    return {whole[at : at + PRINT_SIZE] for at in range(0, len(whole), PRINT_SIZE)}
