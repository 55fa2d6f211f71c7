"""The report “Text against reception”: what a message's words say, and how it was received."""

from itertools import combinations
from typing import Any

import numpy as np
from django.urls import reverse

from reception.axes import correlations
from reception.pages import tables
from reception.pages.choosing import SIMULATED_SCORES, Plane, choose, nothing_yet
from reception.pages.listing import GROUPS
from reception.ponos import Array
from reception.scoring.scorers import usable
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.density import Density
from reports.document import Block, Custom, Document, Text
from reports.table import Cell, Table, count_cell, estimate_cell, number_cell
from reports.wording import count, number, span

QUADRANTS, EXTREMES = list(GROUPS)[:4], list(GROUPS)[4:]
FIRST_ROWS, MOST_COMPARED = 5, 6
BINS_ACROSS, BINS_UP = 32, 16


def build(ask: Ask) -> Document:
    if (chosen := choose(ask)) is None:
        return nothing_yet(ask)
    if not usable(ask.study).exists():
        return Document([Custom("console/reception/no_scores.html", {})])
    plane = Plane.of(chosen)
    sizes = {key: int(members.sum()) for key, members in plane.groups.items()}
    n, apart = plane.messages.height, sizes["reception-only"] + sizes["text-only"]
    with_ponos, among = _correlations(plane)
    rho = with_ponos[plane.title]["spearman"]
    lead = (
        f"Text and reception differ on {apart:,} of {chosen.counted(n)} ({apart / n:.0%}): "
        f"{sizes['reception-only']:,} badly received only, and {sizes['text-only']:,} flagged only "
        f"by “{plane.title}”. Between PONOS and that score, "
    )
    lead += f"Spearman's ρ is {'undefined' if rho['value'] is None else number(rho['value'], 2)}"
    lead += "." if rho["low"] is None else f" (95% interval {span(rho['low'], rho['high'], 2)})."
    rows = [
        [
            Cell(GROUPS[key]),
            count_cell(sizes[key], ask.link("messages", **chosen.query(group=key))),
            number_cell(sizes[key] / n, percent=True),
        ]
        for key in QUADRANTS
    ]
    help = "A stronger colour means more messages. The dashed lines part high from low."
    density = _density(plane, sizes)
    help += " The first column also holds any smaller scores." * density.log
    blocks: list[Block] = [
        Text(lead, "lead"),
        tables.REVIEW,
        Plot("plane", f"PONOS against {plane.title}", density, help),
        Table(
            "quadrants", "The four quadrants", ["Quadrant", "Messages", "Share"], rows, _rule(plane)
        ),
        *tables.coverage(chosen, plane.all),
        _scored(plane),
        *_extremes(plane),
        Text("Correlations", "heading"),
        _table("correlations", "Scorers against PONOS", with_ponos),
        *([_table("scorers", "The scorers against each other", among)] if among else []),
    ]
    thresholds = {
        name: {"value": split.threshold, "n_tied": split.n_tied, "share_high": split.high.mean()}
        for name, split in zip(("ponos", "score"), plane.splits, strict=True)
    }
    data = {"scorer": plane.title, "n": n, "quantile": plane.quantile, "ties_high": plane.ties_high}
    data |= {"thresholds": thresholds, "groups": sizes, "with_ponos": with_ponos, "among": among}
    document = chosen.document(blocks, data, plane.messages)
    if any(scorer.simulated for scorer in plane.scorers):
        document.mark(SIMULATED_SCORES)
    return document


def _rule(plane: Plane) -> str:
    where = "at or above" if plane.ties_high else "strictly above"
    parts = [
        f"{name} {split.threshold:.3g}: {split.high.mean():.1%} are high, and {split.n_tied:,} "
        "lie exactly on it"
        for name, split in zip(
            ("The threshold of PONOS is", "That of the score is"), plane.splits, strict=True
        )
    ]
    return (
        f"An axis is high {where} its {plane.quantile:g} quantile. "
        f"Equal values are never parted, so the share can differ from {1 - plane.quantile:.1%}. "
        f"{'. '.join(parts)}."
    )


def _scored(plane: Plane) -> Text:
    text = f"The scores are those of “{plane.scorer}”."
    if n := plane.measured.height - plane.messages.height:
        text += f" Left out, and not taken as 0: {count(n, 'message')} with no score."
    if n := int((plane.all["n"] > 0).sum()) - plane.measured.height:
        text += f" Left out for fewer than {plane.least} labelled replies: {count(n, 'message')}."
    link = reverse("study-scorers", args=[plane.chosen.ask.study.slug])
    return Text(text, "help", ("Add or manage scorers", link))


def _extremes(plane: Plane) -> list[Block]:
    help = f"High on one axis, and on the other at or below the {1 - plane.quantile:g} quantile."
    blocks: list[Block] = [Text("The two extremes", "heading"), Text(help, "help")]
    for key in EXTREMES:
        if (members := plane.group(key)).is_empty():
            blocks.append(Text(f"{GROUPS[key]}: none."))
            continue
        title = f"{GROUPS[key]}: {count(members.height, 'message')}"
        title += f", the first {FIRST_ROWS}" * (members.height > FIRST_ROWS)
        first = members.head(FIRST_ROWS).drop("weighted")
        blocks.append(tables.messages_table(plane.chosen, key, title, first))
        blocks.append(tables.actions(plane.chosen, members.height, key, read=True))
    return blocks


def _correlations(plane: Plane) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each scorer and the chosen one's categories with PONOS, and the scorers with each other."""
    others = [each for each in plane.scorers if each != plane.scorer][: MOST_COMPARED - 1]
    own = [f"{plane.scorer}: {name}" for name in plane.names] if plane.names[1:] else [plane.title]
    columns = dict(zip(own, plane.scores.T, strict=True))
    compared = {plane.title: columns[plane.title]}
    compared |= {str(each): plane.scores_of(each)[:, 0] for each in others}
    ponos = plane.measured["ponos"].to_numpy()
    with_ponos = {name: correlations(each, ponos) for name, each in (compared | columns).items()}
    pairs = combinations(compared.items(), 2)
    return with_ponos, {f"{a} and {b}": correlations(x, y) for (a, x), (b, y) in pairs}


def _table(name: str, title: str, found: dict[str, Any]) -> Table:
    rows = [
        [
            Cell(key),
            count_cell(each["n"]),
            *(estimate_cell(each[c]) for c in ("spearman", "pearson")),
        ]
        for key, each in found.items()
    ]
    columns = ["Scorer", "Messages", "Spearman's ρ", "Pearson's r"]
    return Table(name, title, columns, rows, "With 95% intervals by Fisher's z.")


def _density(plane: Plane, sizes: dict[str, int]) -> Density:
    x, y = plane.messages["score"].to_numpy(), plane.messages["ponos"].to_numpy()
    # Moderation scores crowd near 0, and would all fall in one column.
    log = bool(x.min() > 0 and np.median(x) < x.max() / 20)
    if log:  # the first column takes the long tail
        x = np.log10(np.maximum(x, min(x.max() / 1e6, float(np.median(x)) / 10)))
    margin = np.ptp(x) / 50 or 0.5
    across, cut_x = _edges(x, plane.splits[1].high, x.min() - margin, x.max() + margin, BINS_ACROSS)
    up, cut_y = _edges(y, plane.splits[0].high, -0.03, 1.03, BINS_UP)
    counts = np.histogram2d(y, x, [up, across])[0].astype(int).tolist()
    shares = [f"{sizes[key]:,} ({sizes[key] / len(x):.0%})" for key in QUADRANTS]
    corners = [f"Badly received only: {shares[1]}", f"Both: {shares[0]}"]
    corners += [f"Neither: {shares[3]}", f"Flagged only: {shares[2]}"]
    return Density(counts, across, up, (cut_x, cut_y), corners, plane.title, "PONOS", log)


def _edges(values: Array, high: Array, low: float, top: float, n: int) -> tuple[list[float], float]:
    """The line runs between the last low value and the first high one, and cuts no cell."""
    cut = float(values[~high].max(initial=low) + values[high].min(initial=top)) / 2
    below = min(max(round(n * (cut - low) / (top - low)), 1), n - 1)
    first = np.linspace(low, cut, below, endpoint=False).tolist()
    return [*first, *np.linspace(cut, top, n - below + 1).tolist()], cut
