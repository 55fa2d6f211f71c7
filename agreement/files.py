"""A long or wide ratings file, as `Ratings`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from agreement.ratings import Coded, Ratings, encode
from agreement.sources import mark_unwanted, note_on_unwanted
from agreement.spelling import NO_ID, Reading, Scale, read_labels
from tabular.errors import InputError
from tabular.ids import without_point_zero
from tabular.read import Table, read_table
from tabular.table import AnyTable

MOST_SIDES = 100
# Taken as an id, "NaN" would make one item of all that lack theirs. "NA" can be a rater's initials.
LACKING = {"item": NO_ID, "rater": NO_ID - {"NA"}, "group": {""}, "cluster": NO_ID, "side": {""}}


@dataclass(frozen=True)
class Columns:
    """Where things are in the file. `raters` names the columns of a wide one.

    `side` holds the groups of raters that are to be compared, whose labels are read together.
    In Rubricate's export of labels, `sources` picks what to read, and `named` raters always stay.
    """

    item: str | None = None
    rater: str | None = None
    label: str | None = None
    raters: Sequence[str] = ()
    by: str | None = None
    cluster: str | None = None
    side: str | None = None
    sources: Sequence[str] = ()
    named: Sequence[str] = ()


@dataclass(frozen=True)
class Group:
    """The ratings for one value of the `by` column, or for the whole file (named "")."""

    name: str
    sides: dict[str, Ratings]
    item_column: pl.Series
    notes: list[str]

    @property
    def ratings(self) -> Ratings:
        """Where there is no `side` column."""
        return self.sides[""]

    @property
    def items(self) -> list[str]:
        """In the file's order, with those that nobody labelled."""
        return self.item_column.filter(self.item_column != "").unique(maintain_order=True).to_list()


def read_ratings(path: Path, columns: Columns, scale: Scale) -> list[Group]:
    """Read each group as if it were a file of its own."""
    table = read_table(path)
    frame = mark_unwanted(table, _long_form(table, columns), columns.sources, columns.named)
    parts = frame.partition_by("group") if columns.by else [frame]
    groups = [_group(table, part, scale) for part in parts if part["unwanted"].has_nulls()]
    if not any(side.n_labels for group in groups for side in group.sides.values()):
        raise InputError(f"{path.name} holds no labels.")
    check_ids(table, frame)
    return [group for group in groups if group.name or not columns.by]


def _long_form(table: Table, columns: Columns) -> pl.DataFrame:
    """One row a label cell: row, item, rater, label and, if asked for, group, side and cluster."""

    def cells(name: str) -> pl.Series:
        return table.frame[table.column(name)].str.strip_chars()

    row = pl.int_range(table.frame.height, eager=True)
    extras = {"group": columns.by, "cluster": columns.cluster, "side": columns.side}
    shared = {"row": row, **{key: cells(name) for key, name in extras.items() if name}}
    shared |= {key: shared[key].str.normalize("NFC") for key in shared.keys() & {"group", "side"}}
    if not columns.raters:
        given = {"item": columns.item, "rater": columns.rater, "label": columns.label}
        names = {key: table.column(name or key) for key, name in given.items()}
        if len(set(names.values())) < len(names):
            raise InputError("--item, --rater and --label must name three different columns.")
        if columns.side and table.column(columns.side) in names.values():
            raise InputError("--group must name a column other than the item, rater and label.")
        return pl.DataFrame(shared | {key: cells(name) for key, name in names.items()})

    if columns.rater or columns.label:
        raise InputError("Use --raters for a wide file, or --rater and --label for a long one.")
    raters = [table.column(name) for name in columns.raters]
    item = table.column(columns.item) if columns.item else table.find("item") or table.find("id")
    if len(set(raters)) < len(raters) or item in raters:
        raise InputError("--raters must name each rater's column once, and not the item's.")
    base = pl.DataFrame(shared | {"item": cells(item) if item else (row + 1).cast(pl.String)})
    stacked = pl.concat(base.with_columns(rater=pl.lit(name), label=cells(name)) for name in raters)
    return stacked.sort("row", maintain_order=True)


def _group(table: Table, frame: pl.DataFrame, scale: Scale) -> Group:
    def place(cell: str) -> str:
        return _first_place(table, frame.filter(pl.col("label") == cell))

    left_out, frame = note_on_unwanted(frame), frame.filter(pl.col("unwanted").is_null())
    reading = read_labels(dict(frame["label"].value_counts().iter_rows()), scale, place)
    absent = [cell for cell, label in reading.labels.items() if label is None]
    labelled = frame.filter(~pl.col("label").is_in(absent))
    for key, words in LACKING.items():
        if key in frame and not (blank := labelled.filter(pl.col(key).is_in(words))).is_empty():
            only = f", only “{cell}”" if (cell := blank[key][0]) else ""
            raise InputError(f"In {_first_place(table, blank)}, a label has no {_noun(key)}{only}.")
    if "side" not in frame:
        sides = {"": _ratings(labelled, reading)}
    elif labelled["side"].n_unique() > MOST_SIDES:
        raise InputError(f"The --group column has over {MOST_SIDES:,} values. Is it the right one?")
    else:
        sides = {part["side"][0]: _ratings(part, reading) for part in labelled.partition_by("side")}
    notes = [*left_out, *reading.notes[:5]]
    if repeats := sum(side.n_repeats for side in sides.values()):
        notes.append(f"Repeats set aside: {repeats:,}. A rater's first label on an item counts.")
    return Group(frame["group"][0] if "group" in frame else "", sides, frame["item"], notes)


def _ratings(frame: pl.DataFrame, reading: Reading) -> Ratings:
    cells = _coded(frame["label"])
    label, values = encode(map(reading.labels.__getitem__, cells.values))
    return Ratings.from_columns(
        _coded(frame["item"]),
        _coded(frame["rater"]),
        Coded(label[cells.codes], values),
        categories=reading.categories,
        clusters=_coded(frame["cluster"]) if "cluster" in frame else None,
    )


def _coded(column: pl.Series) -> Coded:
    values = column.unique(maintain_order=True)
    codes = column.cast(pl.Enum(values)).to_physical()
    return Coded(codes.to_numpy().astype(np.intp), values.to_list())


def _noun(key: str) -> str:
    return "group" if key == "side" else key


def check_ids(table: AnyTable, frame: pl.DataFrame) -> None:
    """Ids are kept exactly, so the raters Ann and ann, or the items 7 and 7.0, would be two."""
    plain = without_point_zero(pl.col("id").str.normalize("NFKC"))
    # Items' ids often differ in case alone, and their texts may serve as ids.
    numbers = pl.when(pl.col("id").str.contains(r"^[\d.]+$")).then(plain).otherwise("id")
    names = dict.fromkeys(
        ["rater", "group", "side"], plain.str.to_lowercase().str.strip_chars(".,;*")
    )
    for key, form in (names | {"item": numbers, "cluster": numbers}).items():
        if key not in frame:
            continue
        ids = frame.select(id=pl.col(key).unique(maintain_order=True)).with_columns(form=form)
        if not (twins := ids.filter(~pl.col("form").is_first_distinct())).is_empty():
            twin, shared = twins.row(0)
            other = ids.filter(pl.col("form") == shared)["id"][0]
            place, noun = _first_place(table, frame.filter(pl.col(key) == twin)), _noun(key)
            raise InputError(
                f"In {place}, the {noun} “{twin}” may be “{other}”. "
                f"Spell them alike if they are one {noun}, or rename one."
            )


def _first_place(table: AnyTable, rows: pl.DataFrame) -> str:
    return table.place(rows["row"][0])
