"""The messages of one quadrant or extreme: to read, to download, or for a new study."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from accounts.models import User
from annotation.models import Study
from llm_autolabel.verdicts.followup import CHUNK, make_selection
from reception.items import first_items
from reception.pages import tables
from reception.pages.choosing import SIMULATED_SCORES, Chosen, Plane, choose, nothing_yet
from reception.pages.ranking import ranked
from reception.studies import message_field
from reports.ask import Ask
from reports.document import Block, Document, Text
from tabular.errors import InputError

GROUPS = {
    "both": "Badly received and flagged",
    "reception-only": "Badly received only",
    "text-only": "Flagged only",
    "neither": "Neither",
    "unflagged": "Badly received but unflagged",
    "well-received": "Flagged but well received",
}


def build(ask: Ask) -> Document:
    if (chosen := choose(ask)) is None:
        return nothing_yet(ask)
    plane, key = _group(chosen)
    members, back = plane.group(key), ask.link("two-axes", **chosen.query())
    lead = f"{GROUPS[key]}: {members.height:,} of {chosen.counted(plane.messages.height)}."
    blocks: list[Block] = [Text(lead, "lead", ("See both axes", back))]
    if members.height:
        blocks += tables.coverage(chosen, members)
        blocks += tables.paged(chosen, GROUPS[key], members, f"The score is {plane.title}.")
        blocks.append(tables.actions(chosen, members.height, key))
    document = chosen.document(blocks, {"group": key, "n": members.height}, members)
    if plane.scorer.simulated:
        document.mark(SIMULATED_SCORES)
    return document


def export_messages(ask: Ask) -> tuple[dict[str, type], Iterator[tuple[Any, ...]]]:
    """The columns and rows of a group or, where none is named, of the whole PONOS page."""
    chosen, dataset, field = _chosen(ask), ask.study.dataset, message_field(ask.study)
    assert dataset is not None
    simulated, selection = chosen.simulated, dataset.selection
    if ask.text("group"):
        plane, key = _group(chosen)
        frame = plane.group(key).with_columns(scorer=pl.lit(plane.title))
        simulated, selection = simulated or plane.scorer.simulated, GROUPS[key]
    else:
        frame, k = ranked(chosen)
        frame = frame.with_columns(early_k=k)
    frame = frame.rename({"id": "message"}).with_columns(
        pl.col("n_replies").cast(pl.Int64, strict=False),
        top_replies_only=pl.col("n_replies") > pl.col("kept"),
        labels=pl.lit(chosen.source.name),
        outcome=pl.lit(chosen.outcome),
        simulated=simulated,
        selection=pl.lit(selection),
    )

    def rows() -> Iterator[tuple[Any, ...]]:
        for part in frame.iter_slices(CHUNK):
            texts = dict(first_items(dataset, part["task"].to_list()).values_list("task", "fields"))
            for task, message, *rest in part.iter_rows():
                yield message, texts[task][field], *rest

    return {"message": str, "text": str} | frame.drop("task").schema.to_python(), rows()


def send_to_people(ask: Ask, owner: User) -> Study:
    """A draft study of a group's messages, each with all its replies. It is marked as selected."""
    plane, key = _group(chosen := _chosen(ask))
    if (members := plane.group(key)).is_empty():
        raise InputError("No message is in this group, so there is no study to make.")
    description = (
        f"From “{ask.study}”, the {members.height:,} of {chosen.counted(plane.messages.height)} "
        f"in the group “{GROUPS[key]}” at the {plane.quantile:g} quantile, going by the labels of "
        f"“{chosen.source.name}”{' (simulated)' * chosen.simulated} and the scores of "
        f"“{plane.title}”."
    )
    tasks, places = set(members["task"]), ask.study.items().values_list("key", "task")
    reasons = {item: key for item, task in places if task in tasks}
    return make_selection(ask.study, owner, reasons, description, key)


def _chosen(ask: Ask) -> Chosen:
    if (chosen := choose(ask)) is None:
        raise InputError("No reply has a label yet.")
    return chosen


def _group(chosen: Chosen) -> tuple[Plane, str]:
    return Plane.of(chosen), chosen.ask.one("group", "Group", GROUPS, "unflagged")
