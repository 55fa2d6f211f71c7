"""One message with its replies, each marked with its reaction."""

import polars as pl
from django.urls import reverse

from reception.digests import LABELLED, LEFT_OUT
from reception.pages import tables
from reception.pages.choosing import choose, nothing_yet
from reports.ask import Ask
from reports.document import Custom, Document, Text
from reports.wording import span, value_label

TONES = {-1: ("bad", "▼"), 0: ("plain", "●"), 1: ("good", "▲")}


def build(ask: Ask) -> Document:
    if (chosen := choose(ask)) is None:
        return nothing_yet(ask)
    study, outcome = ask.study, chosen.source.outcomes[chosen.outcome]
    assert study.dataset is not None
    task = int(ask.number("task", "Thread", 1, 1, study.n_tasks)) - 1
    message = chosen.reception.measured().slice(task, 1)
    items = study.items().filter(task=task).in_bulk()
    shared, replies = study.dataset.shared_fields, []
    for row in chosen.reception.replies.filter(pl.col("task") == task).iter_rows(named=True):
        tone, words = "warn", LEFT_OUT.get(row["status"], "").capitalize() + ", left out"
        if row["status"] == LABELLED:
            tone, sign = TONES[row["sentiment"]]
            words = f"{sign} {value_label(outcome, int(row['sentiment']))}"
        item = items[row["item"]]
        texts = [item.fields[name] for name in study.dataset.own_fields]
        link = reverse("study-item", args=[study.slug, item.pk])
        replies.append(row | {"tone": tone, "words": words, "texts": texts, "link": link})

    own = message.row(0, named=True)
    lead = f"Message {own['id']} has no PONOS, since none of its replies has a label."
    if own["n"]:
        negative = round(own["ponos"] * own["n"])
        lead = (
            f"Message {own['id']} has a PONOS of {own['ponos']:.2f} (95% interval "
            f"{span(own['low'], own['high'], 2)}): {negative} of its "
            f"{own['n']} labelled {'reply' if own['n'] == 1 else 'replies'} "
            f"{'is' if negative == 1 else 'are'} negative."
        )
    context = {"shared": [(name, item.fields[name]) for name in shared], "replies": replies}
    back = ask.link("ponos", outcome=chosen.outcome, set=chosen.source.key)
    return chosen.document(
        [
            Text(lead, "lead", ("All messages", back)),
            Custom("console/reception/thread.html", context),
            *tables.coverage(chosen, message),
        ],
        own,
        message,
    )
