"""A study for people, made of the items on which models disagree or failed."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction

from accounts.models import User
from annotation import deleting, studies, uploads
from annotation.export.items import export_items
from annotation.export.table import headed
from annotation.importing import imported
from annotation.models import Dataset, Study
from annotation.readiness import fields_of
from annotation.studyfile import ImportedLabels, ImportSpec, ItemsSpec
from reports.ask import Ask
from reports.freshness import answer
from reports.pages import PAGES
from tabular.errors import InputError
from tabular.write import save_table, write_table

MOST_ITEMS = 50_000
CHUNK = 900
CONTEXT = "context"


def make_follow_up(study: Study, owner: User, query: dict[str, list[str]]) -> Study:
    """A draft of the items that “Disputed items” lists for these choices."""
    return make_selection(study, owner, *_disputed(study, query), "disputed")


def make_selection(
    study: Study, owner: User, reasons: Mapping[str, str], description: str, mark: str
) -> Study:
    """A draft of the items whose ids have a reason, or nothing at all. `mark` goes in its name.

    A task comes whole, so people see a reply among the same siblings as the models did.
    """
    assert study.dataset is not None
    places = list(study.items().values_list("key", "task"))
    tasks = {task for key, task in places if key in reasons}
    if (n_items := sum(task in tasks for _, task in places)) > MOST_ITEMS:
        raise InputError(f"That makes {n_items:,} items. Choose at most {MOST_ITEMS:,}.")
    if n_items > len(reasons):
        description += f" The other {n_items - len(reasons):,} share a page with one of them."
    if study.dataset.selection:
        description += f" That study was itself a selection. {study.dataset.selection}"

    columns, spec = _layout(study, description)
    with TemporaryDirectory() as folder:
        path = Path(folder, spec.items.file)
        save_table(path, columns, _rows(study.dataset, sorted(tasks), reasons))
        with imported(path, spec, uploads.rubrics_of(study), lambda done, total: None) as dataset:
            return _publish(study, owner, dataset, _checksum(dataset), mark)


def _disputed(study: Study, query: dict[str, list[str]]) -> tuple[dict[str, str], str]:
    """The reason for each item, by its id, and the whole in words."""
    found = answer(Ask(study, PAGES["disputed"], query))
    if found.document is None or found.stale:
        raise InputError("The list of items is being brought up to date. Try again in a moment.")
    if found.document.error:
        raise InputError(found.document.error)
    data = found.document.data
    reasons = {key: reason for reason, keys in data.get("items", {}).items() for key in keys}
    if not reasons:
        raise InputError("No item is disputed, so there is no study to make.")
    return reasons, data["description"]


def _layout(study: Study, description: str) -> tuple[dict[str, type], ImportSpec]:
    """The columns are named as the new study's export will name them, so that its study file
    fits that export."""
    dataset = study.dataset
    assert dataset is not None
    wanted = ["item", *dataset.fields, "task", *dataset.hidden_columns]
    names = list(headed((name, str) for name in [*wanted, "source_task", "selected_because"]))
    del names[1 + len(dataset.fields)]
    fields = dict(zip(dataset.fields, names[1:], strict=False))
    hidden = names[1 + len(fields) :]
    renamed = {
        old.casefold(): new for old, new in zip(dataset.hidden_columns, hidden, strict=False)
    }
    items = ItemsSpec(
        file="items.jsonl",
        fields={name: fields.get(name, "") for name in fields_of(uploads.rubrics_of(study))},
        id=names[0],
        task=names[-2],
        selection=description,
    )
    labels = [
        ImportedLabels(**each | {"column": renamed.get(each["column"].casefold(), each["column"])})
        for each in dataset.spec.get("imported_labels", [])
    ]
    return dict.fromkeys(names, str), ImportSpec(items=items, imported_labels=labels)


def _rows(
    dataset: Dataset, tasks: Sequence[int], reasons: Mapping[str, str]
) -> Iterator[Sequence[object]]:
    for start in range(0, len(tasks), CHUNK):
        for item in dataset.items.filter(task__in=tasks[start : start + CHUNK]).order_by("pk"):
            cells = [
                *map(item.fields.get, dataset.fields),
                *map(item.hidden.get, dataset.hidden_columns),
            ]
            yield item.key, *cells, str(item.task + 1), reasons.get(item.key, CONTEXT)


def _checksum(dataset: Dataset) -> str:
    """Of its export with every column, which is the only file of these items that anyone gets."""
    export, digest = export_items(Study(dataset=dataset), everything=True), hashlib.sha256()
    for piece in write_table(export.columns, export.rows, "jsonl"):
        digest.update(piece)
    return digest.hexdigest()


@transaction.atomic
def _publish(study: Study, owner: User, dataset: Dataset, checksum: str, mark: str) -> Study:
    study.lock()
    drafts = Study.objects.of(owner).filter(state=Study.State.DRAFT, dataset__checksum=checksum)
    for twin in drafts.select_related("dataset").order_by("pk"):
        if twin.dataset and twin.dataset.selection == dataset.selection:  # a double click
            deleting.discard_dataset(dataset.pk)
            return twin
    made = studies.copy_study(study, owner, mark)
    made.dataset, dataset.checksum = dataset, checksum
    dataset.spec["items"]["file"] = f"{made.slug}-items.jsonl"
    dataset.save(update_fields=["spec", "checksum"])
    made.save(update_fields=["dataset"])
    return made
