"""The quick way through a large CSV file in which nothing needs a second look."""

from collections.abc import Iterator

import polars as pl

from tabular import grid, limits
from tabular.spool import SpooledTable
from tabular.text import Text

SHORTEST_TEXT = 200_000
MOST_COLUMNS = 100


def read_regular(name: str, text: Text, separator: str, header: list[str]) -> SpooledTable | None:
    """The table, if the header comes first and every row is as wide and plainly quoted."""
    width, start = len(header), text.head(SHORTEST_TEXT + 1)
    if len(start) < SHORTEST_TEXT or not 1 < width <= MOST_COLUMNS or separator not in ",;|\t":
        return None
    if start.startswith("\ufeff"):
        return None
    cell = rf'(?:[^"{separator}\r\n]*|"(?:[^"\r]|"")*")'
    row = f"{cell}(?:[{separator}]{cell}){{{width - 1}}}"
    # Polars would take a piece's first bytes for a byte-order mark, or for a compressed file's.
    titles = separator.join(map(str, range(width)))
    filled = pl.any_horizontal(pl.all().str.contains(r"[^\s\x1c-\x1f]"))  # as str.strip sees it
    other = pl.any_horizontal(pl.nth(index) != title for index, title in enumerate(header))
    table, n_rows = SpooledTable(name, []), 0
    for piece in _pieces(text):
        try:
            data = f"{titles}\n{piece}".encode()
        except UnicodeEncodeError:
            return None
        if not pl.Series([data]).cast(pl.String).str.contains(rf"\A(?:{row}\r?\n)*\z")[0]:
            return None
        frame = pl.read_csv(data, separator=separator, infer_schema=False).fill_null("")
        if not n_rows and list(frame.row(0)) != header:
            return None
        keep = frame.select(filled & other).to_series()
        table.add(frame.filter(keep), keep.arg_true() + n_rows + 1)
        if (n_rows := n_rows + frame.height) * width > limits.CELLS:
            return None
    return grid.finish_table(table, header)


def _pieces(text: Text) -> Iterator[str]:
    """Each ends with a line break that is outside quotes, where the quotes are plain."""
    rest = ""
    for block in text.blocks():
        piece = rest + block.removesuffix("\n") + "\n"
        end, quotes = len(piece), piece.count('"')
        while quotes % 2:
            before, end = end, piece.rfind("\n", 0, piece.rfind('"', 0, end)) + 1
            quotes -= piece.count('"', end, before)
        if not end and len(piece) > limits.LINE_BYTES:  # a stray quote
            end = len(piece)
        if end:
            yield piece[:end]
        rest = piece[end:]
    if rest:
        yield rest
