"""Confusion matrices, and the page that lists the items behind a cell."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from django.core.paginator import Paginator

from agreement import Ratings
from agreement.confusion import confusion, items_in_cell
from reports.against_people import MAJORITY, on_items_of, voice_name, voice_of
from reports.ask import Ask
from reports.choosing import OTHER_VALUES, same_values
from reports.columns import Column
from reports.document import Block, Document, Text
from reports.listing import items_table
from reports.sources import Source
from reports.table import Cell, Table
from reports.wording import count, value_label
from tabular.errors import InputError

MOST_SHOWN = 25
PAGE_SIZE = 100
GONE = "These labels are no longer in the study. Go back to the agreement report."


@dataclass(frozen=True)
class Facing:
    """Who meets whom: a set's raters each other, its voice another set's, or a pair of raters."""

    ask: Ask
    outcome: str
    source: Source
    against: Source | None = None
    pair: tuple[int, int] | None = None

    @property
    def theirs(self) -> Source:
        return self.against or self.source

    @property
    def query(self) -> dict[str, Any]:
        against = {"against": self.against.key} if self.against else {}
        pair = {"rater": self.pair[0], "other": self.pair[1]} if self.pair else {}
        return {"outcome": self.outcome, "set": self.source.key} | against | pair

    @property
    def slug(self) -> str:
        return "-".join(map(str, list(self.query.values())[1:]))

    @property
    def names(self) -> tuple[str, str]:
        """Of the rows and the columns."""
        if self.pair:
            return self.source.raters[self.pair[0]].name, self.theirs.raters[self.pair[1]].name
        if self.against:
            return voice_name(self.source), self.against.name
        return "One rater", "another"

    @cached_property
    def sides(self) -> tuple[Ratings, int | None]:
        """All their labels, and the rater of the rows."""
        ask, name, outcome = self.ask, self.outcome, self.theirs.outcomes[self.outcome]
        theirs = ask.labels(self.theirs).column(name)
        if self.pair:
            both = Column.joined(ask.labels(self.source).column(name), theirs)
            return both.where(np.isin(both.rater, self.pair)).ratings(outcome), self.pair[0]
        if not self.against:
            return theirs.ratings(outcome), None
        theirs = theirs if self.against.is_group else voice_of(ask, self.against, name)
        voice = voice_of(ask, self.source, name)
        rater = MAJORITY if self.source.is_group else min(self.source.raters, default=0)
        return Column.joined(voice, on_items_of(voice, theirs)).ratings(outcome), rater

    def table(self, *, folded: bool = False) -> Table | None:
        """None where they share no item, or there are too many values to read."""
        ratings, rater = self.sides
        if len(ratings.categories) > MOST_SHOWN or rater not in [None, *ratings.raters]:
            return None
        if (matrix := confusion(ratings, rater)).reason:
            return None
        labels = [value_label(self.theirs.outcomes[self.outcome], v) for v in matrix.categories]
        rows = [
            [Cell(label), *(self._cell(matrix, row, column) for column in range(len(labels)))]
            for row, label in enumerate(labels)
        ]
        first, second = self.names
        title = (
            f"“{first}” against “{second}”" if rater is not None else f"Within “{self.source.name}”"
        )
        help = (
            "The number of items that got both labels. Under it: when the row's label was given, "
            "how often the other label was the column's."
        )
        if ratings.n_raters > 2:
            help += " An item with several raters can be in several cells."
        columns = [f"{first} ↓ {second} →", *labels]
        return Table(f"confusion-{self.slug}", title, columns, rows, help, folded=folded)

    def _cell(self, matrix: Any, row: int, column: int) -> Cell:
        if not (n := matrix.item_counts[row][column]):
            return Cell("0", value=0)
        share = matrix.counts[row][column] / sum(matrix.counts[row])
        cell = {"row": matrix.categories[row], "column": matrix.categories[column]}
        link = self.ask.link("confusion", **self.query, **cell)
        return Cell(f"{n:,}", f"{share:.0%}", value=n, link=link, shade=math.ceil(5 * share))


def build(ask: Ask) -> Document:
    facing = _asked(ask)
    if not (table := facing.table()):
        raise InputError("They share no item, or the outcome has too many values for a table.")
    sets = sorted({facing.source.key, facing.theirs.key})
    back = ("Back to agreement", ask.link("agreement", outcome=facing.outcome, sets=sets))
    blocks: list[Block] = [Text("Choose a cell to see its items.", link=back), table]
    values = {str(value): value for value in facing.sides[0].categories}
    if not ask.text("row"):
        return Document(blocks)
    if not {ask.text("row"), ask.text("column")} <= values.keys():
        raise InputError(GONE)
    row, column = values[ask.text("row")], values[ask.text("column")]
    items = sorted(items_in_cell(facing.sides[0], row, column, facing.sides[1]))
    page = Paginator(items, PAGE_SIZE).get_page(ask.text("page"))
    (first, second), outcome = facing.names, facing.theirs.outcomes[facing.outcome]
    said = f"“{value_label(outcome, row)}” and {second} “{value_label(outcome, column)}”"
    first = first if facing.against or facing.pair else first.lower()
    blocks[0] = Text(f"On {count(len(items), 'item')}, {first} gave {said}.", "lead", back)
    blocks.append(
        _items(facing, list(page), f"Items {page.start_index():,} to {page.end_index():,}")
    )
    if page.has_next():
        more = ask.link("confusion", **facing.query, row=row, column=column, page=page.number + 1)
        blocks.append(Text("", link=("Next items", more)))
    return Document(blocks, {"n_items": len(items)})


def _asked(ask: Ask) -> Facing:
    name, by_key = ask.text("outcome"), {source.key: source for source in ask.sources}
    try:
        source = by_key[ask.text("set")]
        theirs = by_key[ask.text("against") or source.key]
        pair = None
        if ask.text("rater"):
            pair = (
                source.raters[int(ask.text("rater"))].pk,
                theirs.raters[int(ask.text("other"))].pk,
            )
        if not same_values(source.outcomes[name], theirs.outcomes[name]):
            raise InputError(OTHER_VALUES)
    except (KeyError, ValueError):
        raise InputError(GONE) from None
    return Facing(ask, name, source, None if theirs is source else theirs, pair)


def _items(facing: Facing, pks: list[int], title: str) -> Table:
    ratings, rater = facing.sides
    heading = "Labels"
    if rater is not None:
        ratings, heading = ratings.where(~ratings.rows_of(rater)), f"Labels of {facing.names[1]}"
    columns = {heading: (ratings, facing.theirs.outcomes[facing.outcome])}
    return replace(items_table(facing.ask.study, "items", title, pks, columns), most=PAGE_SIZE)
