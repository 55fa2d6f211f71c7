"""Turning a file's bytes into text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Self

import charset_normalizer

from tabular.errors import InputError

# Left free to choose, the detector takes short French texts for Baltic ones.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FENCED = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)
BLOCK = 2**20


@dataclass(frozen=True)
class Text:
    """A text of any length: a file in UTF-8, from `start` on. Several may read it by turns."""

    file: BinaryIO
    start: int = 0

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(io.BytesIO(text.encode(errors="surrogatepass")))

    def blocks(self) -> Iterator[str]:
        """Each but the last ends with a line feed."""
        position = self.start
        while True:
            self.file.seek(position)
            if not (data := self.file.read(BLOCK) + self.file.readline()):
                return
            position += len(data)
            yield data.decode(errors="surrogatepass")

    def head(self, length: int) -> str:
        blocks, head = self.blocks(), ""
        while len(head) < length and (block := next(blocks, "")):
            head += block
        return head[:length]

    def after(self, beginning: str) -> "Text":
        return Text(self.file, self.start + len(beginning.encode(errors="surrogatepass")))

    def ends_a_line(self) -> bool:
        self.file.seek(-1, io.SEEK_END)
        return self.file.read() in b"\r\n"


def text_of(file: BinaryIO, encoding: str | None = None) -> Text:
    """Plain UTF-8 is read where it lies. Anything else is first turned into that, in memory."""
    if (encoding or "utf-8") == "utf-8" and _is_utf8(file):
        text = Text(file)
        text = text.after("\ufeff") if text.head(1) == "\ufeff" else text
        if text.head(3) != "```":
            return text
    file.seek(0)
    return Text.of(unfenced(decode(file.read(), encoding)))


def _is_utf8(file: BinaryIO) -> bool:
    try:
        for _ in codecs.iterdecode(iter(lambda: file.read(BLOCK), b""), "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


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
