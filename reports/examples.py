"""The items whose answers a label set's raters were shown, and which so can't count for it."""

import re
from collections.abc import Iterator, Mapping

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from annotation.models import LabelSet
from criteria import Rubric
from reports.sources import Kind, Source

# A shorter text can stand in a prompt by chance.
SHORTEST_QUOTE = 20


def example_items(source: Source) -> list[int]:
    """Whatever their case and spacing. What the raters of an import saw is unknown."""
    if source.kind not in (Kind.PEOPLE, Kind.MODEL) or source.rubric is None:
        return []
    return [*_in_rubric(source, source.rubric), *_in_templates(source)]


def _in_rubric(source: Source, rubric: Rubric) -> Iterator[int]:
    def texts(fields: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(_plain(fields.get(field.name, "")) for field in rubric.fields)

    # Few items have an example's longest word, so the database can pass over the rest.
    likely = Q(pk__in=[])
    for example in rubric.examples:
        words = re.findall("[A-Za-z]+", " ".join(example.fields.values()))
        likely |= Q(stored__icontains=max(words, key=len, default=""))
    examples = {texts(example.fields) for example in rubric.examples}
    items = source.study.items().alias(stored=Cast("fields", TextField())).filter(likely)
    for item, fields in items.values_list("pk", "fields").iterator():
        if texts(fields) in examples:
            yield item


def _in_templates(source: Source) -> Iterator[int]:
    """Those that a researcher pasted into the prompts of a model's run."""
    dataset = source.study.dataset
    run = LabelSet.objects.filter(pk=source.label_set.pk, kind=Kind.MODEL)
    templates = run.values_list("run__options__templates", flat=True).first()
    if not (dataset and templates):
        return
    prompts = _plain(" ".join(templates.values()))
    own = [name for name in dataset.fields if name not in dataset.shared_fields]
    for item, fields in dataset.items.values_list("pk", "fields").iterator():
        texts = [_plain(fields.get(name, "")) for name in own]
        if sum(map(len, texts)) >= SHORTEST_QUOTE and all(text in prompts for text in texts):
            yield item


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
