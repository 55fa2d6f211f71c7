from collections.abc import Generator

from annotation.ballots import CHUNK, as_text
from annotation.export.table import Export, headed, members
from annotation.models import Study
from tabular.batches import Batch, Batches, transposed


def export_items(study: Study, *, everything: bool = False) -> Export:
    """In the file's order. `everything` adds the columns that raters never saw."""
    fields = study.dataset.fields if study.dataset else []
    hidden = study.dataset.hidden_columns if study.dataset and everything else []

    def batches() -> Generator[Batch, None, None]:
        cells = [as_text("fields"), *([as_text("hidden")] if hidden else [])]
        items = study.items().order_by("row").values_list("key", "task", *cells)
        for keys, tasks, texts, *rest in transposed(items.iterator(CHUNK // 5), CHUNK // 5):
            more = members(rest[0], hidden) if hidden else []
            yield [keys, *members(texts, fields), [task + 1 for task in tasks], *more]

    columns = [("item", str), *((name, str) for name in fields), ("task", int)]
    return Export(
        "items", headed([*columns, *((name, str) for name in hidden)]), Batches(batches())
    )
