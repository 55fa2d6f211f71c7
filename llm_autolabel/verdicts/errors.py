"""The items behind a count of errors in the ranking."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator

from criteria import Outcome
from llm_autolabel.verdicts.choosing import class_name
from llm_autolabel.verdicts.ranking import NOTHING_YET
from llm_autolabel.verdicts.scoring import Scoring
from reports.against_people import voice_name
from reports.ask import Ask
from reports.columns import Column
from reports.document import Block, Document, Text
from reports.listing import items_table
from reports.wording import count

PAGE_SIZE = 50
LISTS = {
    "false_positives": "raises a false alarm",
    "false_negatives": "misses the class",
    "unanimous": "errs though the people were unanimous",
    "clear": "errs where two thirds or more of the people, but not all, gave the label",
    "narrow": "errs where under two thirds of the people gave the label",
    "single": "errs against a single vote",
}


def build(ask: Ask) -> Document:
    if not (scoring := Scoring.asked(ask)):
        return Document([NOTHING_YET])
    by_key, outcome = {model.source.key: model for model in scoring.models}, scoring.outcome
    model = by_key[ask.one("model", "Errors of", {key: m.name for key, m in by_key.items()})]
    show = ask.one("show", "Items where it", LISTS)
    items = scoring.truth.item[scoring.errors(model)[show]].tolist()
    lead = (
        f"On {count(len(items), 'item')}, “{model.name}” {LISTS[show]} "
        f"({class_name(outcome, scoring.positive)}, against “{voice_name(scoring.reference)}”)."
    )
    back = ("Back to the ranking", ask.link("ranking", **scoring.query))
    theirs = ask.labels(scoring.reference).column(outcome.name)
    columns = {scoring.reference.name: theirs, model.name: model.voice}
    query = scoring.query | {"model": model.source.key, "show": show}
    blocks = [Text(lead, "lead", back), *listing(ask, items, columns, outcome, query)]
    return Document(blocks, {"n_items": len(items)})


def listing(
    ask: Ask,
    items: Sequence[int],
    columns: Mapping[str, Column],
    outcome: Outcome,
    query: Mapping[str, Any],
) -> Iterator[Block]:
    """One page of the items, with each column's labels."""
    if not items:
        return
    page = Paginator(items, PAGE_SIZE).get_page(ask.text("page"))
    title = f"Items {page.start_index():,} to {page.end_index():,} of {len(items):,}"
    ratings = {name: (column.ratings(outcome), outcome) for name, column in columns.items()}
    yield replace(items_table(ask.study, "items", title, list(page), ratings), most=PAGE_SIZE)
    if page.has_next():
        yield Text("", link=("Next items", ask.link(ask.page.slug, **query, page=page.number + 1)))
