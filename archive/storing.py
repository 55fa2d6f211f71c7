"""Inserting an archive's rows under new primary keys."""

import json
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import connection, models
from pydantic_core import to_json

from annotation import sql
from annotation.models import Item
from archive.format import Row, Table
from archive.ids import IdMap, reserve
from archive.reading import fault
from archive.tables import TABLES, TARGETS


class Store:
    """Every reference goes through `ids`, so no row can point outside its own archive."""

    def __init__(self) -> None:
        self.ids: defaultdict[type[models.Model], IdMap] = defaultdict(IdMap)
        self.postponed: list[tuple[Table, int, str, type[models.Model], int]] = []

    def link(self, table: Table, rows: list[Row]) -> None:
        """Turn references into primary keys. One to a row that is yet to come waits."""
        ahead = {each.model for each in TABLES[TABLES.index(table) :]}
        for name, target in table.references():
            for row in rows:
                if (old := row[name]) is None:
                    continue
                if target in ahead:
                    self.postponed.append((table, row["id"], name, target, old))
                    row[name] = None
                else:
                    row[name] = self._pk(table, row["id"], name, target, old)

    def prepare(self, table: Table, rows: list[Row]) -> Callable[[], None]:
        """All the work that needs no transaction. Returns the rest. A row with a `pk` is one that
        the installation has already."""
        fields = [field for field in table.model._meta.concrete_fields if not field.primary_key]
        new = [row for row in rows if "pk" not in row]
        columns = [_column(table, field, new) for field in fields]
        return partial(self._insert, table, rows, [field.column for field in fields], columns)

    def finish(self) -> None:
        for table, number, name, target, old in self.postponed:
            row = table.model._base_manager.filter(pk=self.ids[table.model].get(number))
            row.update(**{name: self._pk(table, number, name, target, old)})

    def _insert(
        self, table: Table, rows: list[Row], names: list[Any], columns: list[list[Any]]
    ) -> None:
        if table.model in TARGETS:
            keys = reserve(table.model, len(columns[0]))
            names, columns, fresh = ["id", *names], [keys, *columns], iter(keys)
            for row in rows:
                self.ids[table.model].add(row["id"], row.get("pk") or next(fresh))
        sql.insert_many(table.model, names, zip(*columns, strict=True))

    def _pk(
        self, table: Table, number: int, name: str, target: type[models.Model], old: int
    ) -> int:
        if (pk := self.ids[target].get(old)) is None:
            raise fault(table, number, f"{name} names a row that the archive does not have.")
        return pk


def _column(table: Table, field: "models.Field[Any, Any]", rows: list[Row]) -> list[Any]:
    name = field.name
    values = [row[name] if name in row else field.get_default() for row in rows]
    adapt: Callable[[Any], Any]
    if isinstance(field, models.DateTimeField):
        adapt = connection.ops.adapt_datetimefield_value
    elif isinstance(field, models.JSONField):
        # Spelled as their first import spelled them, since SQLite searches the text.
        adapt = _unescaped if table.model is Item else json.dumps
    else:
        return values
    return [None if value is None else adapt(value) for value in values]


def _unescaped(value: object) -> str:
    return to_json(value).decode()
