"""What commands print: tables, JSON and progress."""

import codecs
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

import click

as_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns on standard output. None is an empty cell."""
    lines = [[printable(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def print_row(row: Mapping[str, object], as_json: bool) -> None:
    """One record, as a JSON object or as a table."""
    if as_json:
        click.echo(json.dumps(row))
    else:
        print_table(list(row), [list(row.values())])


def print_rows(rows: Sequence[Mapping[str, object]], as_json: bool, if_none: str) -> None:
    """A listing, as JSON or as a table."""
    rows = [
        {k: v.isoformat(timespec="seconds") if isinstance(v, datetime) else v for k, v in r.items()}
        for r in rows
    ]
    if as_json:
        click.echo(json.dumps(rows))
    elif rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        click.echo(if_none, err=True)


class Progress(Protocol):
    def __call__(self, done: int, total: int = 0, /) -> None: ...


def progress_line(line: str) -> Progress:
    """A callback that keeps `line`, with its {done}, {total} or {share}, up to date on a terminal.
    It wipes the line once all is done."""

    def show(done: int, total: int = 0) -> None:
        if sys.stderr.isatty():
            text = line.format(done=f"{done:,}", total=f"{total:,}", share=done / max(total, 1))
            click.echo(f"{text * (done != total)}\x1b[K\r", err=True, nl=False)

    return show


def print_csv(
    columns: Mapping[str, type], rows: Iterable[Sequence[object]], *, exact: bool
) -> None:
    from tabular.write import write_table

    if sys.stdout.isatty():  # a file gets the exact text
        rows = ([printable(c) if isinstance(c, str) else c for c in row] for row in rows)
    pieces = write_table(columns, rows, "csv", exact=exact)
    # A script at the end of a pipe would take a byte-order mark for part of the first name.
    sys.stdout.buffer.write(next(pieces).removeprefix(codecs.BOM_UTF8))
    sys.stdout.buffer.writelines(pieces)


def print_results(
    results: dict[str, Any], by: str | None, as_json: bool, show: Callable[[Any], None]
) -> None:
    """Print a result for each value of the column `by`, or else the only one, which is under ""."""
    if as_json:
        click.echo(json.dumps(results if by else results[""], indent=2))
        return
    for index, (name, result) in enumerate(results.items()):
        if by:
            click.echo(("\n" if index else "") + printable(f"{by}: {name}"))
        show(result)


def estimate_cells(estimate: dict[str, Any]) -> list[str]:
    """An estimate's value, standard error and interval."""
    if estimate["value"] is None:
        return ["undefined", "", ""]
    if estimate["se"] is None:
        return [f"{estimate['value']:z.3f}", "", ""]
    cells = ["{value:z.3f}", "{se:.3f}", "{low:z.3f} to {high:z.3f}"]
    return [cell.format_map(estimate) for cell in cells]


def printable(value: object) -> str:
    """Users' text on one line, without the control characters that would steer a terminal."""
    text = "" if value is None else str(value)
    return "".join(char if char.isprintable() else " " for char in text)
