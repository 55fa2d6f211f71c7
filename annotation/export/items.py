from collections.abc import Generator, Sequence

from annotation.ballots import CHUNK
from annotation.export.table import Export, headed
from annotation.models import Study


def export_items(study: Study, *, everything: bool = False) -> Export:
    """In the file's order. `everything` adds the columns that raters never saw."""
    fields = study.dataset.fields if study.dataset else []
    hidden = study.dataset.hidden_columns if study.dataset and everything else []

    def rows() -> Generator[Sequence[object], None, None]:
        wanted = ["key", "task", "fields", *(["hidden"] if hidden else [])]
        items = study.items().order_by("row").values_list(*wanted)
        for key, task, texts, *rest in items.iterator(CHUNK // 5):
            yield key, *map(texts.get, fields), task + 1, *(rest[0].get(name) for name in hidden)

    columns = [("item", str), *((name, str) for name in fields), ("task", int)]
    return Export("items", headed([*columns, *((name, str) for name in hidden)]), rows())
