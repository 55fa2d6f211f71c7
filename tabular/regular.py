"""The quick way through a large CSV file in which nothing needs a second look."""

from collections.abc import Iterator

import polars as pl

from tabular import grid, limits
from tabular.table import Table, distinct_names

SHORTEST_TEXT = 200_000
MOST_COLUMNS = 100
PIECE = 2**21  # characters at a time, since Polars makes several copies of what it checks


def read_regular(name: str, text: str, separator: str, header: list[str]) -> Table | None:
    """The table, if the header comes first and every row is as wide and plainly quoted."""
    width = len(header)
    if len(text) < SHORTEST_TEXT or not 1 < width <= MOST_COLUMNS or separator not in ",;|\t":
        return None
    if text.count("\n") * width > limits.CELLS or text.startswith("\ufeff"):
        return None
    cell = rf'(?:[^"{separator}\r\n]*|"(?:[^"\r]|"")*")'
    row = f"{cell}(?:[{separator}]{cell}){{{width - 1}}}"
    # Polars would take a piece's first bytes for a byte-order mark, or for a compressed file's.
    titles = separator.join(map(str, range(width)))
    frames = []
    for piece in _pieces(text):
        try:
            data = f"{titles}\n{piece}".encode()
        except UnicodeEncodeError:
            return None
        if not pl.Series([data]).cast(pl.String).str.contains(rf"\A(?:{row}\r?\n)*\z")[0]:
            return None
        frames.append(pl.read_csv(data, separator=separator, infer_schema=False).fill_null(""))
    frame = pl.concat(frames)
    if list(frame.row(0)) != header:
        return None
    frame.columns = distinct_names(header)
    filled = pl.any_horizontal(pl.all().str.contains(r"[^\s\x1c-\x1f]"))  # as str.strip sees it
    other = pl.any_horizontal(pl.nth(index) != title for index, title in enumerate(header))
    keep = frame.select(filled & other).to_series()
    places = (keep.arg_true().cast(pl.Int64) + 1).alias("place")
    return grid.finish_table(name, header, frame.filter(keep).rechunk(), places)


def _pieces(text: str) -> Iterator[str]:
    """Each ends with a line break that is outside quotes, where the quotes are plain."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + PIECE) + 1 or len(text)
        quotes = text.count('"', start, end)
        while quotes % 2 and end < len(text):
            before, end = end, text.find("\n", end) + 1 or len(text)
            quotes += text.count('"', before, end)
        yield text[start:end].removesuffix("\n") + "\n"
        start = end
