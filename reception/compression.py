"""A file's bytes, unpacked as they are read. Damage is an error, never an early end."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Decompressor = bz2.BZ2Decompressor | lzma.LZMADecompressor | zstd.ZstdDecompressor

ENDINGS = (".zst", ".zstd", ".bz2", ".gz", ".xz")
DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError)
PIECE = 2**22
LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
STREAMS: dict[bytes, Callable[[], Decompressor]] = {
    b"\x28\xb5\x2f\xfd": partial(zstd.ZstdDecompressor, options=LONG_WINDOW),
    b"\x50\x2a\x4d\x18": partial(zstd.ZstdDecompressor, options=LONG_WINDOW),  # from pzstd
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ\x00": lzma.LZMADecompressor,
}


def unpacked(file: BinaryIO) -> Iterator[bytes]:
    """Goes by the content, and raises one of `DAMAGE`."""
    start = file.read(6)
    file.seek(0)
    for magic, decompressor in STREAMS.items():
        if start.startswith(magic):
            return _streams(file, decompressor)
    if start.startswith(b"\x1f\x8b"):
        return _gzipped(file)
    return iter(partial(file.read, PIECE), b"")


def _gzipped(file: BinaryIO) -> Iterator[bytes]:
    """What was read before any damage is given first, so that its place is known."""
    reader, piece = gzip.GzipFile(fileobj=file), bytearray()
    try:
        while more := reader.read1(PIECE):
            piece += more
            if len(piece) >= PIECE:
                yield bytes(piece)
                piece.clear()
    except DAMAGE:
        yield from [bytes(piece)] if piece else []
        raise
    yield bytes(piece)


def _streams(file: BinaryIO, new: Callable[[], Decompressor]) -> Iterator[bytes]:
    # bz2.open and lzma.open take a damaged second stream for the end of the file.
    data = b""
    while data := data or file.read(PIECE // 4):
        stream = new()
        while not stream.eof:
            if stream.needs_input and not (data := data or file.read(PIECE // 4)):
                raise EOFError
            if piece := stream.decompress(data, PIECE):
                yield piece
            data = b""
        data = stream.unused_data
