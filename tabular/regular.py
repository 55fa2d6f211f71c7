"""The quick way through a large CSV file in which nothing needs a second look."""

import polars as pl

from tabular import grid, limits
from tabular.table import Table, distinct_names

SHORTEST_TEXT = 200_000
MOST_COLUMNS = 100


def read_regular(name: str, text: str, separator: str, header: list[str]) -> Table | None:
    """The table, if the header comes first and every row is as wide and plainly quoted."""
    width = len(header)
    if len(text) < SHORTEST_TEXT or not 1 < width <= MOST_COLUMNS or separator not in ",;|\t":
        return None
    if text.count("\n") * width > limits.CELLS or text.startswith("\ufeff"):
        return None
    cell = rf'(?:[^"{separator}\r\n]*|"(?:[^"\r]|"")*")'
    row = f"{cell}(?:[{separator}]{cell}){{{width - 1}}}"
    try:
        data = text.encode() if text.endswith("\n") else f"{text}\n".encode()
    except UnicodeEncodeError:
        return None
    if not pl.Series([data]).cast(pl.String).str.contains(rf"\A(?:{row}\r?\n)*\z")[0]:
        return None
    frame = pl.read_csv(data, has_header=False, separator=separator, infer_schema=False)
    frame = frame.fill_null("")
    if list(frame.row(0)) != header:
        return None
    frame.columns = distinct_names(header)
    filled = pl.any_horizontal(pl.all().str.contains(r"[^\s\x1c-\x1f]"))  # as str.strip sees it
    other = pl.any_horizontal(pl.nth(index) != title for index, title in enumerate(header))
    keep = frame.select(filled & other).to_series()
    places = (keep.arg_true().cast(pl.Int64) + 1).alias("place")
    return grid.finish_table(name, header, frame.filter(keep).rechunk(), places)
