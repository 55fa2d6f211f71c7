"""Turning a file's bytes into text."""

import re

import charset_normalizer

from tabular.errors import InputError

# Left free to choose, the detector takes short French texts for Baltic ones.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FENCED = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text in the named encoding, or else in the first of the usual ones that fits."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"Line {line} is not text in {encoding}.") from error
        except (LookupError, ValueError) as error:
            raise InputError(f"“{encoding}” is not an encoding, as utf-8 or cp1251 is.") from error
    # Tweets are messy and may quote a charset declaration, so neither may count against valid
    # UTF-8: the sample that is scored for mess is empty, and declarations are not looked for.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)


def unfenced(text: str) -> str:
    """Less the ``` lines around what was pasted from a chat. Lines keep their numbers."""
    return fenced[1] if text.startswith("```") and (fenced := FENCED.fullmatch(text)) else text
