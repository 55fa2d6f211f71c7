"""An export by name, as the command, the page and scripts ask for it."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from annotation.export.gold import export_gold
from annotation.export.items import export_items
from annotation.export.labels import export_labels
from annotation.export.table import Export
from annotation.models import Study
from tabular.errors import InputError, did_you_mean

TABLES: dict[str, Callable[..., Export]] = {
    "items": export_items,
    "labels": export_labels,
    "gold": export_gold,
}


def export_table(study: Study, table: str, **options: Any) -> Export:
    """Options that are None or False are not set. One that the table lacks is refused."""
    if table not in TABLES:
        raise InputError(f"There is no table “{table}”. {did_you_mean(table, TABLES)}")
    options = {name: v for name, v in options.items() if v is not None and v is not False}
    for name in options.keys() - signature(TABLES[table]).parameters.keys():
        option = "all" if name == "everything" else name
        raise InputError(f"The option --{option} does not apply to {table}.")
    return TABLES[table](study, **options)
