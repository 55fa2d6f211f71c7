"""Messages as a table, a page at a time."""

import polars as pl
from django.core.paginator import Paginator
from django.urls import reverse

from reception.digests import LEFT_OUT
from reception.items import first_items
from reception.pages.choosing import Chosen
from reception.studies import message_field
from reports.document import Block, Custom, Text
from reports.table import Cell, Table, count_cell, number_cell
from reports.wording import count, listed, span

A_PAGE, EXCERPT = 25, 140
MEASURES = {"score": "Score", "net": "Net", "weighted": "Weighted", "early": "Early"}
REVIEW = Text(
    "PONOS is a signal for human review, never a ground for automatic removal: unpopular is not "
    "the same as harmful.",
    "help",
)


def messages_table(
    chosen: Chosen, name: str, title: str, frame: pl.DataFrame, help: str = ""
) -> Table:
    study, ask = chosen.ask.study, chosen.ask
    assert study.dataset is not None
    field, rows = message_field(study), []
    texts = {i.task: i.fields[field] for i in first_items(study.dataset, frame["task"].to_list())}
    measures = [key for key in MEASURES if key in frame.columns]
    for row in frame.iter_rows(named=True):
        text, share, low, high = texts[row["task"]], row["ponos"], row["low"], row["high"]
        link = ask.link(
            "thread", outcome=chosen.outcome, set=chosen.source.key, task=row["task"] + 1
        )
        replies, total = count_cell(row["n"]), max(row["n_replies"] or 0, row["kept"])
        replies.detail = f"of {total:,.0f}" * (total > row["n"])
        rows.append(
            [
                Cell(text[:EXCERPT] + "…" * (len(text) > EXCERPT), row["id"], link=link),
                replies,
                Cell(
                    f"{share:.2f}", span(low, high, 2).replace(" ", "\xa0"), None, share, low, high
                ),
                *(_measure(key, row[key]) for key in measures),
            ]
        )
    columns = ["Message", "Replies", "PONOS", *map(MEASURES.__getitem__, measures)]
    return Table(name, title, columns, rows, help)


def paged(chosen: Chosen, title: str, frame: pl.DataFrame, help: str) -> list[Block]:
    ask, pages = chosen.ask, Paginator(range(frame.height), A_PAGE)
    page = pages.get_page(ask.text("page"))
    shown = frame.slice((page.number - 1) * A_PAGE, A_PAGE)
    if page.has_other_pages():
        title += f", {page.start_index():,} to {page.end_index():,} of {frame.height:,}"
    links = {
        words: ask.link(ask.page.slug, **chosen.query(page=to)) + "#messages"
        for words, to in (("Previous", page.number - 1), ("Next", page.number + 1))
        if to in pages.page_range
    }
    table = messages_table(chosen, "messages", title, shown, help)
    return [table, Custom("console/reception/links.html", {"links": links})]


def actions(chosen: Chosen, n: int, group: str = "", *, read: bool = False) -> Custom:
    """Downloads of a whole list and, for a group, the button that makes a study of it."""
    query, slug = chosen.query(group=group) if group else chosen.query(), chosen.ask.study.slug
    context = {
        "n": n,
        "read": chosen.ask.link("messages", **query) if read else "",
        "files": {
            words: reverse("study-messages", args=[slug, format], query=query)
            for format, words in {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"}.items()
        },
        "send": reverse("study-messages-send", args=[slug], query=query) if group else "",
    }
    return Custom("console/reception/actions.html", context)


def coverage(chosen: Chosen, frame: pl.DataFrame) -> list[Block]:
    """What PONOS was not computed from."""
    notes, left = [], {name: int(frame[name].sum()) for name in LEFT_OUT.values()}
    if any(left.values()):
        parts = listed(f"{n:,} {name}" for name, n in left.items() if n)
        notes.append(f"Replies left out, and not taken as neutral: {parts}.")
    if n := int((frame["n"] == 0).sum()):
        notes.append(f"PONOS is undefined for {count(n, 'message')} with no labelled reply.")
    if cut := frame.filter(pl.col("n_replies") > pl.col("kept")).height:
        notes.append(
            f"Top replies only: for {cut:,} of {count(frame.height, 'message')} the study holds "
            "just the highest-scored replies, so PONOS there is of those."
        )
    if frame["n_replies"].null_count():
        notes.append(
            "The items don't say whether these are all replies or the top ones (n_replies)."
        )
    notes += chosen.reception.notes
    return [Text(" ".join(notes), "notice")] if notes else []


def _measure(key: str, value: float | None) -> Cell:
    """A tiny score must not look like 0."""
    return Cell(f"{value:.3g}", value=value) if key == "score" else number_cell(value, 2)
