"""Reading an archive, which may have come from anyone."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.db import models
from pydantic_core import SchemaValidator, ValidationError
from pydantic_core import core_schema as schema

from archive import container
from archive.container import Damaged, TooNew
from archive.format import LINE_BYTES, MODEL_SUFFIXES, Manifest, Row, Table
from archive.tables import DATASET, LISTING, STUDY, TABLES
from tabular.errors import InputError

# SQLite has one writer, so annotators wait for at most one batch.
BATCH_ROWS, BATCH_BYTES = 2000, 2**22


@dataclass(frozen=True)
class Archive:
    bundle: ZipFile
    manifest: Manifest

    def count(self, table: Table) -> int:
        """An archive that is older than a table has none of its rows."""
        return self.manifest.tables.get(table.name, 0)

    def batches(self, table: Table) -> Iterator[list[Row]]:
        batch, size, number = [], 0, 0
        for number, line in enumerate(self._lines(table), 1):
            batch.append(self._row(table, number, line))
            if len(batch) == BATCH_ROWS or (size := size + len(line)) > BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if number != self.count(table):
            raise Damaged(f"{table.member} has {number:,} of its {self.count(table):,} rows.")
        if batch:
            yield batch

    def _lines(self, table: Table) -> Iterator[bytes]:
        if self.count(table):
            with self.bundle.open(table.member) as member:
                buffered = io.BufferedReader(member, 2**18)  # type: ignore[type-var]
                yield from iter(lambda: buffered.readline(LINE_BYTES + 1), b"")

    def _row(self, table: Table, number: int, line: bytes) -> Row:
        if len(line) > LINE_BYTES:
            raise fault(table, number, f"it is larger than {LINE_BYTES >> 20} MiB.")
        try:
            row: Row = _validator(table).validate_json(line)
        except ValidationError as error:
            for each in error.errors():
                if each["type"] == "extra_forbidden":
                    what = f"the column {table.name}.{each['loc'][0]}"
                    raise TooNew(self.manifest.release, what) from error
            raise fault(table, number, container.first_fault(error)) from error
        if row["id"] != number or number > self.count(table):
            raise fault(table, number, "a row is missing, out of order or one too many.")
        return row


def fault(table: Table, number: int, what: str) -> Damaged:
    return Damaged(f"in line {number:,} of {table.member}, {what}")


@contextmanager
def open_archive(path: Path, most_bytes: int) -> Iterator[Archive]:
    """Refuses what can be told without reading the rows."""
    with container.opened(path, Manifest) as (bundle, manifest):
        if (size := container.unpacked_size(bundle)) > most_bytes:
            raise InputError(
                f"The archive unpacks to {size / 2**30:,.1f} GiB, and the limit here is"
                f" {most_bytes / 2**30:,.0f} GiB. `rubricate archive import --max-size` takes more."
            )
        archive, names = Archive(bundle, manifest), set(bundle.namelist())
        for name in manifest.tables.keys() - {table.name for table in TABLES}:
            if manifest.tables[name]:
                raise TooNew(manifest.release, f"the table {name}")
        for table in TABLES:
            if archive.count(table) and table.member not in names:
                raise Damaged(f"{table.member} is missing.")
        if archive.count(STUDY) != 1 or max(archive.count(DATASET), archive.count(LISTING)) > 1:
            raise Damaged("an archive holds exactly one study.")
        for file in container.files_in(bundle, "models"):
            if file.suffix not in MODEL_SUFFIXES or _names_files(bundle, f"models/{file}"):
                raise Damaged(f"{file.name!r:.100} is no part of a trained model.")
        yield archive


def _names_files(bundle: ZipFile, name: str) -> bool:
    """Whether transformers would open a path that it finds in there, which could be any."""
    if not name.lower().endswith("tokenizer_config.json"):
        return name.lower().endswith(".index.json")
    with bundle.open(name) as file:
        try:
            return not json.loads(file.read(LINE_BYTES)).keys().isdisjoint(("vocab", "merges"))
        except (ValueError, AttributeError, RecursionError):
            return True


@cache
def _validator(table: Table) -> SchemaValidator:
    """A column that the archive is too old to have may be missing, if it has a default."""
    columns = {"id": schema.typed_dict_field(schema.int_schema())}
    for name, field in table.fields.items():
        kind = schema.nullable_schema(_schema(field)) if field.null else _schema(field)
        optional = field.has_default() or field.null or field.blank
        if optional:
            kind = schema.with_default_schema(kind, default_factory=field.get_default)
        columns[name] = schema.typed_dict_field(kind, required=not optional)
    config = schema.CoreConfig(strict=True, val_json_bytes="base64", cache_strings="keys")
    return SchemaValidator(
        schema.typed_dict_schema(columns, extra_behavior="forbid", config=config), config
    )


def _schema(field: "models.Field[Any, Any]") -> schema.CoreSchema:
    if field.choices:
        return schema.literal_schema([value for value, _ in field.flatchoices] + [""] * field.blank)
    match field:
        case models.ForeignKey() | models.BigIntegerField():
            return schema.int_schema(ge=-(2**63), lt=2**63)
        case models.IntegerField():
            return schema.int_schema(ge=-(2**31), lt=2**31)
        case models.BooleanField():
            return schema.bool_schema()
        case models.FloatField():
            return schema.float_schema(allow_inf_nan=False)
        case models.CharField() | models.TextField():
            return schema.str_schema()
        case models.DateTimeField():
            return schema.datetime_schema(tz_constraint=0)
        case models.BinaryField():
            return schema.bytes_schema()
        case models.JSONField() if field.default is list:
            return schema.list_schema()
        case models.JSONField() if field.default is dict:
            return schema.dict_schema()
        case models.JSONField():
            return schema.union_schema([schema.dict_schema(), schema.list_schema()])
    raise TypeError(f"An archive can't hold {field}.")
