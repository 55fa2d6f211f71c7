"""Plain SQL for the two paths where building an ORM query costs more than running it: the
annotator's request and the import. Every statement runs on SQLite and PostgreSQL alike."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

M = TypeVar("M", bound=models.Model)

COPY_FROM = 100  # rows: PostgreSQL's bulk load is then much quicker than as many inserts


def execute(statement: str, *params: object) -> int:
    """Run a statement, and return the number of rows that it changed."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, _adapted(params))
        return int(cursor.rowcount)


def rows(statement: str, *params: object) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, _adapted(params))
        return list(cursor.fetchall())


def select(model: type[M], where: str, *params: object, lock: bool = False) -> list[M]:
    db = connections[DEFAULT_DB_ALIAS]
    # SQLite needs no row lock: its immediate transactions already exclude each other.
    tail = " FOR NO KEY UPDATE" if lock and db.features.has_select_for_update else ""
    head, converters = _reader(model)
    found = []
    for row in rows(f"{head} WHERE {where}{tail}", *params):
        values = list(row)
        for index, column, convert in converters:
            values[index] = convert(values[index], column, db)
        found.append(model.from_db(db.alias, list(_fields(model)), values))
    return found


def insert(instance: models.Model) -> None:
    names = [name for name in _fields(type(instance)) if name != "id"]
    statement = _insert(type(instance), names) + " RETURNING id"
    [(instance.pk,)] = rows(statement, *_prepared(instance, names))


def insert_many(
    model: type[models.Model], names: Sequence[str], values: Iterable[Sequence[Any]]
) -> None:
    """Insert rows that are ready for the database: JSON comes as text."""
    db, batch = connections[DEFAULT_DB_ALIAS], list(values)
    with db.cursor() as cursor:
        if db.vendor != "postgresql" or len(batch) < COPY_FROM:
            cursor.executemany(_insert(model, names), batch)
            return
        statement = f"COPY {model._meta.db_table} ({_quoted(names)}) FROM STDIN"
        with db.wrap_database_errors, cursor.copy(statement) as copy:
            for row in batch:
                copy.write_row(row)


def update(instance: models.Model, *names: str) -> None:
    columns = ", ".join(f'"{name}" = %s' for name in names)
    statement = f"UPDATE {instance._meta.db_table} SET {columns} WHERE id = %s"
    execute(statement, *_prepared(instance, names), instance.pk)


def _insert(model: type[models.Model], names: Sequence[str]) -> str:
    marks = ", ".join(["%s"] * len(names))
    return f"INSERT INTO {model._meta.db_table} ({_quoted(names)}) VALUES ({marks})"


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _adapted(params: Sequence[Any]) -> list[Any]:
    adapt = connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value
    return [adapt(value) if isinstance(value, datetime) else value for value in params]


def _prepared(instance: models.Model, names: Sequence[str]) -> list[Any]:
    db, fields = connections[DEFAULT_DB_ALIAS], _fields(type(instance))
    return [fields[name].get_db_prep_save(getattr(instance, name), db) for name in names]


@cache
def _fields(model: type[models.Model]) -> dict[str, "models.Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


@cache
def _reader(model: type[models.Model]) -> tuple[str, list[tuple[int, Any, Any]]]:
    """The start of a SELECT, and the functions that turn its columns into Python values."""
    db, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    columns: list[Any] = [field.get_col(table) for field in _fields(model).values()]
    converters = [
        (index, column, convert)
        for index, column in enumerate(columns)
        for convert in db.ops.get_db_converters(column) + column.get_db_converters(db)
    ]
    return f"SELECT {_quoted(_fields(model))} FROM {table}", converters
