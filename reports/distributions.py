"""Which labels each rater gives, and how long they take."""

from collections.abc import Iterator, Sequence

import numpy as np

from agreement.counts import tally
from agreement.ratings import Floats
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.shares import Shares
from reports.choosing import same_scale
from reports.columns import Column, Labels
from reports.document import Block, Text
from reports.pairing import rater_names
from reports.sources import Source
from reports.table import Cell, Table, count_cell, number_cell
from tabular.errors import InputError

MOST_RATERS = 20
MOST_CATEGORIES = 12


def distribution_blocks(ask: Ask, chosen: Sequence[Source], name: str) -> Iterator[Block]:
    outcome = chosen[0].outcomes[name]
    alike = [source for source in chosen if same_scale(outcome, source.outcomes[name])]
    try:
        ratings = Column.joined(*(ask.labels(s).column(name) for s in alike)).ratings(outcome)
    except InputError:  # the set's own row says which label is at fault
        return
    if not ratings.n_labels:
        return
    names, totals = rater_names(alike), np.bincount(ratings.rater)
    place = {pk: index for index, pk in enumerate(ratings.raters)}
    order = [place[pk] for pk in names if pk in place]
    columns: dict[str, list[Cell]] = {"Labels": [count_cell(n) for n in totals.tolist()]}

    yield Text("Each rater's labels", "heading")
    if len(ratings.categories) <= MOST_CATEGORIES:
        counts = tally(ratings.rater, ratings.label, (ratings.n_raters, len(ratings.categories)))
        shares = counts.toarray() / totals[:, None]
        labels = [outcome.labels.get(value) or str(value) for value in ratings.categories]
        for value, label, column in zip(ratings.categories, labels, shares.T.tolist(), strict=True):
            heading = f"“{label}”" if labels.count(label) == 1 else f"“{label}” ({value})"
            columns[heading] = [number_cell(share, percent=True) for share in column]
        busiest = set(sorted(order, key=lambda index: -totals[index])[:MOST_RATERS])
        shown = [(names[ratings.raters[i]], shares[i].tolist()) for i in order if i in busiest]
        rows, groups = [(name.own, row) for name, row in shown], [name.group for name, _ in shown]
        help = "Raters see different items, so small differences are chance."
        if len(order) > MOST_RATERS:
            help = f"The {MOST_RATERS} of {len(order):,} raters with the most labels. {help}"
        chart = Shares(labels, rows, outcome.level != "nominal", groups)
        yield Plot("distributions", f"Shares of “{outcome.label}”, by rater", chart, help)
    if outcome.level != "nominal" and outcome.numeric:
        values = np.array(ratings.categories, np.float64)[ratings.label]
        columns["Mean"] = list(map(number_cell, np.bincount(ratings.rater, values) / totals))
    seconds = {pk: s for source in alike for pk, s in median_seconds(ask.labels(source)).items()}
    if seconds:
        columns["Median seconds an item"] = [number_cell(seconds.get(r), 1) for r in ratings.raters]
    table = [
        [Cell(str(names[ratings.raters[i]])), *(c[i] for c in columns.values())] for i in order
    ]
    title = "Each rater's labels" + (" and time" if seconds else "")
    yield Table("by-rater", title, ["Rater", *columns], table, folded=True)


def median_seconds(labels: Labels) -> dict[int, float]:
    """For each rater whose time was taken."""
    timed = labels.where(~np.isnan(labels.seconds))
    timed = timed.where(np.lexsort((timed.seconds, timed.rater)))
    raters, start, n = np.unique(timed.rater, return_index=True, return_counts=True)
    middle: Floats = (timed.seconds[start + (n - 1) // 2] + timed.seconds[start + n // 2]) / 2
    return dict(zip(raters.tolist(), middle.tolist(), strict=True))
