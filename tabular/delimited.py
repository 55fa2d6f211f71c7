"""Reading CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode

from tabular import grid, limits
from tabular.grid import Row
from tabular.regular import read_regular
from tabular.spool import SpooledTable
from tabular.table import RowError
from tabular.text import Text

SEPARATORS = "\t;|,"
NO_SEPARATOR = "\ud800"  # half a character, which no text holds
SAMPLE_LENGTH = 500_000
LONG_LINE = f"the line is longer than {limits.in_units(limits.LINE_BYTES)}."
DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
BADLY_QUOTED = re.compile(r'(?<![^\t\r\n])"(?!(?:[^"\t\r\n]|"")*+"[\t\r\n])[^\r\n]*[\r\n]')

# The limit is the whole process's, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_LENGTH))


def read_delimited(name: str, text: Text) -> SpooledTable:
    separator = None
    if declared := DECLARED_SEPARATOR.match(text.head(SAMPLE_LENGTH)):
        separator, text = declared[1], text.after(declared[0])
    start = text.head(SAMPLE_LENGTH)
    separator = separator or _find_separator(start)
    spaced = _is_spaced(_sample(start, separator))
    quoted = separator != "\t" or not _is_unquoted_tsv(text)
    header, rows = grid.split_header(_parse(text, separator, spaced=spaced, quoted=quoted))
    if quoted and not spaced and (table := read_regular(name, text, separator, header)) is not None:
        return table
    complete = text.ends_a_line()
    return grid.build_table(name, header, _fit(rows, len(header), complete=complete))


def _lines(text: str) -> Iterator[str]:
    # StringIO would take four bytes a character.
    data = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(data, "utf-8", "surrogatepass", newline="")


def _short_lines(block: str) -> Iterator[str]:
    """A line's cells are all made before they can be counted."""
    for line in _lines(block):
        if len(line) > limits.LINE_BYTES:
            raise csv.Error(LONG_LINE)
        yield line


def _parse(text: Text, separator: str, *, spaced: bool, quoted: bool) -> Iterator[Row]:
    reader = csv.reader(
        chain.from_iterable(
            _lines(block) if len(block) <= limits.LINE_BYTES else _short_lines(block)
            for block in text.blocks()
        ),
        delimiter=separator,
        skipinitialspace=spaced,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        if "end of data" in str(error):
            cause = "a quote is opened and never closed. Is the file cut off?"
        elif "field limit" in str(error):
            cause = f"a quote is not closed, or a cell has over {limits.CELL_LENGTH:,} characters."
        elif str(error) == LONG_LINE:
            cause = LONG_LINE
        else:
            cause = 'a quote is not closed, or one inside a quoted text is not doubled ("").'
        raise RowError(number + 1, cause) from error


def _sample(start: str, separator: str) -> list[Row]:
    """The first filled rows, read leniently: `_parse` reports their faults."""
    rows = enumerate(csv.reader(_lines(start), delimiter=separator), 1)
    sample = list(islice(grid.filled_rows(rows), grid.SAMPLE_ROWS))
    return sample[:-1] or sample if len(start) == SAMPLE_LENGTH else sample


def _find_separator(start: str) -> str:
    """The separator that makes the most rows as wide as the header."""
    fits: dict[str, tuple[float, int]] = {}
    doubt = None
    for separator in SEPARATORS:
        if not (sample := _sample(start, separator)):
            return separator  # the file holds nothing else
        index = grid.find_header(sample)
        width = len(sample[index][1])
        if width == 1:
            continue
        even = sum(len(cells) == width for _, cells in sample[index:])
        if len(sample[0][1]) == 1:
            titled = _is_titled_table(sample, index, even)
            if titled is None:
                doubt = RowError(
                    sample[0][0],
                    f"this is either a title above columns separated by {separator!r}, or the name"
                    " of the only column. Remove the title, or put the texts in quotes.",
                )
            if not titled:
                continue
        fits[separator] = (even, width)
    if doubt and not fits:
        raise doubt
    return max(fits, key=fits.__getitem__, default=NO_SEPARATOR)


def _is_titled_table(sample: list[Row], index: int, even: int) -> bool | None:
    """Tells a title above a table from a lone column with commas in it. None if nothing does."""
    table = sample[index:]
    if even <= max(1, len(table) / 2):
        return False
    if grid.heads_numbers(table):
        return True
    named = any(grid.is_word(cells[0]) for _, cells in sample[:index])
    prose = any(cell.startswith(" ") or cell.endswith((".", "!")) for cell in table[0][1])
    if prose:
        return False if named else None
    gap = table[0][0] > sample[index - 1][0] + 1
    return True if gap or not named else None


def _is_spaced(sample: list[Row]) -> bool:
    """Whether the header was typed with a space after each separator, as in `id, text`."""
    header = sample[grid.find_header(sample)][1] if sample else []
    return (
        len(header) > 1 and not header[0].startswith(" ") and all(c[:1] == " " for c in header[1:])
    )


def _is_unquoted_tsv(text: Text) -> bool:
    """Many corpora are TSV in which a quote is just a character, and each line is a whole row."""
    lines = chain.from_iterable(map(_lines, text.blocks()))
    return any(map(BADLY_QUOTED.search, text.blocks())) and (
        len({line.count("\t") for line in lines if line.strip()}) == 1
    )


def _fit(rows: Iterator[Row], width: int, *, complete: bool) -> Iterator[Row]:
    """Rows as long as the header. Only empty cells at a row's end may be added or dropped."""
    sample = list(islice(rows, grid.SAMPLE_ROWS))
    usual = mode([width, *(len(cells) for _, cells in sample)][::-1])
    short: Row | None = None
    for number, cells in chain(sample, rows):
        previous, short = short, None
        if len(cells) > width:
            if len(cells) > usual or any(map(str.strip, cells[width:])):
                advice = "Put quotes around a text that holds the separator."
                raise _uneven((number, cells), width, advice)
            cells = cells[:width]
        elif len(cells) < width:
            short = (number, cells)
            advice = "Put quotes around a text that holds a line break."
            if previous and _are_halves(previous[1], cells, width):
                raise _uneven(previous, width, advice)
            if len(cells) == 1:
                raise _uneven(short, width, f"Is it a note, or cut off? {advice}")
            cells = cells + [""] * (width - len(cells))
        yield number, cells
    if short and not complete:
        raise _uneven(short, width, "Is the file cut off?")


def _are_halves(first: list[str], second: list[str], width: int) -> bool:
    """Whether two short rows are one row with a line break in a text."""
    return len(first) + len(second) == width + 1 and " " in first[-1] + second[0]


def _uneven(row: Row, width: int, advice: str) -> RowError:
    count = len(row[1])
    cells = "1 cell" if count == 1 else f"{count} cells"
    return RowError(row[0], f"it has {cells} and the header has {width}. {advice}")
