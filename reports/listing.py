"""A table of items, with how the votes on each fell."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.urls import reverse

from agreement import Ratings
from annotation.models import Study
from criteria import Outcome, Value
from reports.table import Cell, Table
from reports.wording import value_label

MOST_ROWS = 1000


def items_table(
    study: Study,
    name: str,
    title: str,
    pks: Sequence[int],
    columns: Mapping[str, tuple[Ratings, Outcome]],
) -> Table:
    assert study.dataset is not None
    own = study.dataset.own_fields
    help = "" if len(pks) <= MOST_ROWS else f"Cut to {MOST_ROWS:,} items. The JSON has every id."
    pks = pks[:MOST_ROWS]
    items = study.items().defer("hidden").in_bulk(pks)
    votes = [
        (dict(ratings.where(np.isin(ratings.items, pks)[ratings.item]).votes()), outcome)
        for ratings, outcome in columns.values()
    ]
    rows = [
        [
            Cell(items[pk].key, link=reverse("study-item", args=[study.slug, pk])),
            Cell(_excerpt([items[pk].fields.get(field, "") for field in own])),
            *(Cell(_tally(by_item.get(pk, {}), outcome)) for by_item, outcome in votes),
        ]
        for pk in pks
    ]
    headings = ["Item", "Text", *columns]
    return Table(name, title, headings, rows, help, n_text=len(headings), most=25)


def keys_of(study: Study, pks: Sequence[int]) -> list[str]:
    """The researcher's own ids."""
    keys = dict(study.items().values_list("pk", "key")) if pks else {}
    return [keys[pk] for pk in pks]


def _excerpt(texts: list[str]) -> str:
    room = max(200 // len(texts), 80)
    return " / ".join(text[:room] + "…" * (len(text) > room) for text in texts if text)


def _tally(votes: Mapping[Value, int], outcome: Outcome) -> str:
    ranked = sorted(votes.items(), key=lambda vote: (-vote[1], str(vote[0])))
    return ", ".join(f"{n:,} × {value_label(outcome, value)}" for value, n in ranked) or "No label"
