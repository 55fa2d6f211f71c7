"""The items whose answers a label set's raters were shown, and which so can't count for it."""

import re
from collections.abc import Iterator, Mapping

from django.db.models import Q, QuerySet

from agreement.ratings import Codes
from annotation.ballots import as_text
from annotation.models import Item, LabelSet
from criteria import Rubric
from reports.sources import Kind, Source

# A shorter text can stand in a prompt by chance.
SHORTEST_QUOTE = 20


def example_items(source: Source, among: Codes) -> list[int]:
    """Whatever their case and spacing. What the raters of an import saw is unknown.

    It searches the keys from the least of `among` to its greatest.
    """
    if source.kind not in (Kind.PEOPLE, Kind.MODEL) or source.rubric is None or not among.size:
        return []
    items = Item.objects.filter(pk__range=(int(among.min()), int(among.max())))
    return [*_in_rubric(items, source.rubric), *_in_templates(items, source)]


def _in_rubric(items: QuerySet[Item], rubric: Rubric) -> Iterator[int]:
    def texts(fields: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(_plain(fields.get(field.name, "")) for field in rubric.fields)

    # Few items have an example's longest word, so the database can pass over the rest.
    likely = Q(pk__in=[])
    for example in rubric.examples:
        words = re.findall("[A-Za-z]+", " ".join(example.fields.values()))
        likely |= Q(stored__icontains=max(words, key=len, default=""))
    examples = {texts(example.fields) for example in rubric.examples}
    items = items.alias(stored=as_text("fields")).filter(likely)
    for item, fields in items.values_list("pk", "fields").iterator():
        if texts(fields) in examples:
            yield item


def _in_templates(items: QuerySet[Item], source: Source) -> Iterator[int]:
    """Those that a researcher pasted into the prompts of a model's run."""
    dataset = source.study.dataset
    run = LabelSet.objects.filter(pk=source.label_set.pk, kind=Kind.MODEL)
    templates = run.values_list("run__options__templates", flat=True).first()
    if not (dataset and templates):
        return
    prompts = _plain(" ".join(templates.values()))
    own = dataset.own_fields
    for item, fields in items.values_list("pk", "fields").iterator():
        texts = [_plain(fields.get(name, "")) for name in own]
        if sum(map(len, texts)) >= SHORTEST_QUOTE and all(text in prompts for text in texts):
            yield item


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
