"""The report “PONOS”: the messages that were received worst, and how that varies."""

import polars as pl

from reception.digests import LEFT_OUT
from reception.pages import drift, tables
from reception.pages.choosing import Chosen, choose, nothing_yet
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.shares import Shares
from reports.document import Block, Document, Text
from reports.wording import count

BANDS = {"None": 0, "Up to 25%": 0.25, "Up to 50%": 0.5, "Up to 75%": 0.75, "More": 1}


def ranked(chosen: Chosen) -> tuple[pl.DataFrame, int]:
    """Every message, by the lower end of its interval, and how many replies are early."""
    k = int(chosen.ask.number("early", "Early replies", 3, 1, 100))
    order = {"low": True, "ponos": True, "n": False, "task": False}
    return chosen.messages(k).sort(*order, descending=list(order.values()), nulls_last=True), k


def build(ask: Ask) -> Document:
    if (chosen := choose(ask)) is None:
        return nothing_yet(ask)
    frame, k = ranked(chosen)
    measured = frame.drop_nulls("ponos")
    data = {"n_messages": frame.height, "n_measured": measured.height, "early_k": k}
    data |= {f"n_{name}": int(frame[name].sum()) for name in LEFT_OUT.values()}
    if measured.is_empty():
        lead = Text(f"“{chosen.source.name}” gives none of these replies a label yet.", "lead")
        return chosen.document([lead, *tables.coverage(chosen, frame)], data, frame)

    mean, ponos = drift.mean_of(measured["ponos"]), measured["ponos"]
    lead = Text(
        f"Mean PONOS, the share of a message's replies that are negative, is {mean['value']:.2f} "
        f"over {chosen.counted(measured.height)}, by the {chosen.outcome} labels of "
        f"“{chosen.source.name}”. "
        f"For {(ponos > 0.5).sum():,} of them, most replies are negative.",
        "lead",
    )
    up_to = pl.Series([0, *((ponos <= most).sum() for most in BANDS.values())])
    shares = Shares(list(BANDS), [("Messages", (up_to.diff()[1:] / len(ponos)).to_list())], True)
    help = (
        "Ranked by the lower end of the 95% interval, so that one angry reply does not top the "
        f"list. Net is the mean sentiment, Weighted goes by upvotes, and Early by the first {k}."
    )
    lacking = [name for name in ("weighted", "early") if measured[name].is_null().all()]
    over_time, figures = drift.blocks(measured)
    blocks: list[Block] = [
        lead,
        tables.REVIEW,
        Plot("spread", "Messages by their share of negative replies", shares),
        *tables.coverage(chosen, frame),
        *tables.paged(chosen, "Received worst", measured.drop(lacking), help),
        *_undefined(measured, k),
        tables.actions(chosen, frame.height),
        *over_time,
    ]
    return chosen.document(blocks, data | {"mean": mean} | figures, measured)


def _undefined(measured: pl.DataFrame, k: int) -> list[Block]:
    needs = {
        "weighted": "a labelled reply with a positive score (the column score)",
        "early": f"a message's first {k} replies in the study and labelled, and their order known "
        "(the column order, or time and n_replies)",
    }
    return [
        Text(f"{name.title()} is undefined for {count(n, 'message')}. It needs {need}.", "help")
        for name, need in needs.items()
        if (n := measured[name].null_count())
    ]
