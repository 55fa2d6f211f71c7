"""Plain SQL for the two paths where building an ORM query costs more than running it: the
annotator's request and the import. Every statement runs on SQLite and PostgreSQL alike."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.models.base import ModelState

M = TypeVar("M", bound=models.Model)

COPY_FROM = 100  # rows: PostgreSQL's bulk load is then much quicker than as many inserts
ROWS_A_STATEMENT = 200
ANALYSE_FROM = 5000


def execute(statement: str, *params: int) -> int:
    """Run a statement, and return the number of rows that it changed."""
    with _database().cursor() as cursor:
        cursor.execute(statement, params)
        return int(cursor.rowcount)


def rows(statement: str, *params: object) -> list[tuple[Any, ...]]:
    return _fetch(_database(), statement, params)


def select(model: type[M], where: str, *params: object, lock: bool = False) -> list[M]:
    db, reader = _database(), _reader(model)
    # SQLite needs no row lock: its immediate transactions already exclude each other.
    tail = " FOR NO KEY UPDATE" if lock and db.features.has_select_for_update else ""
    statement = f"SELECT {reader.columns} FROM {model._meta.db_table} WHERE {where}{tail}"
    return [reader.instance(db, row) for row in _fetch(db, statement, params)]


def select_joined(kinds: Sequence[type[models.Model]], where: str, *params: object) -> list[Any]:
    """One instance of each model, from the one row that `where` makes of their tables."""
    db, readers = _database(), [_reader(kind) for kind in kinds]
    columns = ", ".join(reader.columns for reader in readers)
    tables = ", ".join(kind._meta.db_table for kind in kinds)
    [row] = _fetch(db, f"SELECT {columns} FROM {tables} WHERE {where}", params)
    values = iter(row)
    return [reader.instance(db, values) for reader in readers]


def insert(instance: models.Model) -> None:
    db, (statement, names) = _database(), _writer(type(instance))
    [(instance.pk,)] = _fetch(db, statement, _prepared(db, instance, names))


def insert_many(
    model: type[models.Model], names: Sequence[str], values: Iterable[Sequence[Any]]
) -> None:
    """Insert rows that are ready for the database: JSON comes as text."""
    db, batch = _database(), list(values)
    with db.cursor() as cursor:
        if db.vendor != "postgresql" or len(batch) < COPY_FROM:
            # Python gives other threads a turn at each statement, while SQLite's lock stays held.
            n, whole = ROWS_A_STATEMENT, len(batch) - len(batch) % ROWS_A_STATEMENT
            if groups := [list(chain(*batch[at : at + n])) for at in range(0, whole, n)]:
                cursor.executemany(_insert(model, names, n), groups)
            if rest := batch[whole:]:
                cursor.executemany(_insert(model, names), rest)
            return
        statement = f"COPY {model._meta.db_table} ({_quoted(names)}) FROM STDIN"
        with db.wrap_database_errors, cursor.copy(statement) as copy:
            for row in batch:
                copy.write_row(row)


def note_growth(n_rows: int, *grown: type[models.Model]) -> None:
    """Until PostgreSQL has looked at tables that were nearly empty, it joins them row by row."""
    if n_rows >= ANALYSE_FROM and _database().vendor == "postgresql":
        execute(f"ANALYZE (SKIP_LOCKED) {_quoted(model._meta.db_table for model in grown)}")


def update(instance: models.Model, *names: str) -> None:
    db, columns = _database(), ", ".join(f'"{name}" = %s' for name in names)
    statement = f"UPDATE {instance._meta.db_table} SET {columns} WHERE id = %s"
    with db.cursor() as cursor:
        cursor.execute(statement, [*_prepared(db, instance, names), instance.pk])


def _database() -> Database:
    """Finding the thread's connection costs as much as a query, so each function does it once."""
    return connections[DEFAULT_DB_ALIAS]


def _fetch(db: Database, statement: str, params: Sequence[Any]) -> list[tuple[Any, ...]]:
    adapt = db.ops.adapt_datetimefield_value
    with db.cursor() as cursor:
        cursor.execute(statement, [adapt(p) if isinstance(p, datetime) else p for p in params])
        return list(cursor.fetchall())


def _insert(model: type[models.Model], names: Sequence[str], n_rows: int = 1) -> str:
    marks = ", ".join([f"({', '.join(['%s'] * len(names))})"] * n_rows)
    return f"INSERT INTO {model._meta.db_table} ({_quoted(names)}) VALUES {marks}"


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _prepared(db: Database, instance: models.Model, names: Sequence[str]) -> list[Any]:
    fields = _fields(type(instance))
    return [fields[name].get_db_prep_save(getattr(instance, name), db) for name in names]


@cache
def _writer(model: type[models.Model]) -> tuple[str, list[str]]:
    names = [name for name in _fields(model) if name != "id"]
    return _insert(model, names) + " RETURNING id", names


@cache
def _fields(model: type[models.Model]) -> dict[str, "models.Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


class _Reader:
    """Makes a model's instances of its columns."""

    def __init__(self, model: type[models.Model]) -> None:
        db, table = _database(), model._meta.db_table
        self.model, self.names = model, list(_fields(model))
        self.columns = ", ".join(f'{table}."{name}"' for name in self.names)
        columns: dict[str, Any] = {name: f.get_col(table) for name, f in _fields(model).items()}
        self.converters = [
            (name, column, convert)
            for name, column in columns.items()
            for convert in db.ops.get_db_converters(column) + column.get_db_converters(db)
        ]

    def instance(self, db: Database, values: Iterable[Any]) -> Any:
        """As unpickling does it: `__init__` would cost more than the query."""
        state = dict(zip(self.names, values, strict=False))
        for name, column, convert in self.converters:
            state[name] = convert(state[name], column, db)
        instance = object.__new__(self.model)
        instance.__dict__, instance._state = state, ModelState()
        instance._state.db, instance._state.adding = db.alias, False
        return instance


_reader = cache(_Reader)
