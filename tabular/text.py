"""Turning a file's bytes into text."""

import charset_normalizer

from tabular.errors import InputError

# Left free to choose, the detector takes short French texts for Baltic ones.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS).best()
    if match is None:
        raise InputError("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)
