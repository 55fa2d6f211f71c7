"""Cohen's κ for each pair of raters, across the chosen label sets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from agreement import Pairs
from agreement.ratings import positions_in
from reports.against_people import voice_of
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.heatmap import Heatmap
from reports.choosing import same_scale
from reports.columns import Column
from reports.confusing import Facing
from reports.document import Block, Text
from reports.measuring import pairs_of
from reports.sources import Source
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import Figures, count
from tabular.errors import InputError

MOST_RATERS = 15
MOST_PAIRS = 500
SINGLE = "Single raters"


def pair_blocks(
    ask: Ask, chosen: Sequence[Source], name: str, min_shared: int
) -> tuple[list[Block], dict[str, Any] | None]:
    """Beside other sets, a model is its first repeat."""
    outcome = chosen[0].outcomes[name]
    alike = [source for source in chosen if same_scale(outcome, source.outcomes[name])]
    columns = (
        ask.labels(each).column(name)
        if each.is_group or len(alike) == 1
        else voice_of(ask, each, name)
        for each in alike
    )
    try:
        pairs = pairs_of(Column.joined(*columns).ratings(outcome), outcome, min_shared)
    except InputError:  # the set's own row says which label is at fault
        return [], None
    if not pairs:
        return [], None
    owner = {pk: source for source in alike for pk in source.raters}
    names = rater_names(alike)
    largest = pairs.largest(MOST_PAIRS)
    measure = "Cohen's κ" if outcome.level == "nominal" else "Weighted κ"
    rule = f"Only pairs that share {pairs.min_shared} items or more."

    blocks: list[Block] = [Text("Pairs of raters", "heading")]
    shown, cells = _heat(pairs, list(names))
    # In a crowd, so few pairs meet that a map would be all but blank.
    if mapped := len(cells) >= max(2, len(shown) - 1):
        help = f"{rule} A cell is blank for any other pair, and where κ is undefined."
        if len(shown) < len(pairs.raters):
            help = f"The {len(shown)} of {len(pairs.raters):,} raters who are in most pairs. {help}"
        chart = Heatmap(
            [names[r].own for r in shown], cells, measure, [names[r].group for r in shown]
        )
        blocks.append(Plot("heat-map", f"{measure} on “{outcome.label}”, by pair", chart, help))

    def row(pair: Figures) -> list[Cell]:
        a, b = pair["raters"]
        link = ask.link("confusion", **Facing(ask, name, owner[a], owner[b], (a, b)).query)
        return [
            Cell(str(names[a])),
            Cell(str(names[b])),
            count_cell(pair["n_shared"], link),
            number_cell(pair["percent"], percent=True),
            estimate_cell(pair) if pair["kappa"] is None else number_cell(pair["kappa"]),
        ]

    title = count(len(pairs), "pair")
    if len(pairs) > MOST_PAIRS:
        title = f"The {MOST_PAIRS} of {title} that share most"
    headings = ["Rater", "With", "Shared items", "Percent agreement", measure]
    rows = list(map(row, largest))
    blocks.append(Table("pairs", title, headings, rows, rule, n_text=2, most=15, folded=mapped))
    named = [pair | {"raters": [str(names[pk]) for pk in pair["raters"]]} for pair in largest]
    return blocks, pairs.summary() | {"largest": named}


class Name(NamedTuple):
    """Among several sets, raters stand under their set's name. A lone rater goes by it."""

    own: str
    group: str

    def __str__(self) -> str:
        return f"{self.own} · {self.group}" if self.group not in ("", SINGLE) else self.own


def rater_names(sources: Sequence[Source]) -> dict[int, Name]:
    """By key, set after set."""
    headed = len(sources) > 1 and any(source.has_several for source in sources)
    return {
        pk: Name(rater.name, source.name if headed else "")
        if source.has_several
        else Name(source.name, SINGLE if headed else "")
        for source in sorted(sources, key=lambda source: not source.has_several)
        for pk, rater in source.raters.items()
    }


def _heat(pairs: Pairs, in_order: list[int]) -> tuple[list[int], list[tuple[int, int, float]]]:
    """The keys of the raters who are in most pairs, and the heat map's cells among them."""
    ends = positions_in(in_order, pairs.raters)[np.stack([pairs.first, pairs.second])]
    kept = ~np.isnan(pairs.kappa)
    raters, n_pairs = np.unique(ends[:, kept], return_counts=True)
    kept &= np.isin(ends, raters[np.argsort(-n_pairs, kind="stable")[:MOST_RATERS]]).all(axis=0)
    shown = np.unique(ends[:, kept])
    first, second = np.sort(np.searchsorted(shown, ends[:, kept]), axis=0).tolist()
    return [in_order[at] for at in shown], list(
        zip(first, second, pairs.kappa[kept].tolist(), strict=True)
    )
