"""Writing a study as it stands at one moment, while annotators go on."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO
from zipfile import ZipFile

from django.db import connection, connections, models
from pydantic_core import to_json

from accounts.tokens import digest
from annotation.models import Study
from archive import container
from archive.format import LINE_BYTES, Manifest, Progress, Row, Table
from archive.ids import IdMap
from archive.tables import RUNS, TABLES, TARGETS
from tabular.errors import InputError
from training.models import HasFolder

SNAPSHOT = "archive-snapshot"
CHUNK = 500
PROGRESS_EVERY = 10_000

Ids = dict[type[models.Model], IdMap]


def export_study(
    study: Study, file: IO[bytes], progress: Progress = lambda done, total: None
) -> Manifest:
    with _snapshot(), container.writer(file) as bundle:
        if (seen := Study.objects.live().using(SNAPSHOT).filter(pk=study.pk).first()) is None:
            raise InputError("The study has been deleted.")
        check_can_export(seen, SNAPSHOT)
        counts = {table.name: table.rows(seen).using(SNAPSHOT).count() for table in TABLES}
        ids = {table.model: _numbered(table, seen) for table in TABLES if table.model in TARGETS}
        done, total = 0, sum(counts.values())
        for table in TABLES:
            with bundle.open(table.member, "w", force_zip64=True) as member:
                for lines in _chunks(table, seen, ids):
                    member.write(b"".join(lines))
                    if done // PROGRESS_EVERY < (done := done + len(lines)) // PROGRESS_EVERY:
                        progress(done, total)
            _add_models(bundle, table, seen)
        progress(total, total)
        container.add_manifest(bundle, manifest := Manifest.of(study=seen.name, tables=counts))
    return manifest


def check_can_export(study: Study, using: str | None = None) -> None:
    if run := RUNS.rows(study).using(using).filter(batches__isnull=False).first():
        raise InputError(
            f"“{run}” has batches with its server, whose answers the archive would lack and a copy"
            " would pay for again. Let them come back, or cancel that run, first."
        )


@contextmanager
def _snapshot() -> Iterator[None]:
    """A connection of its own, which sees one moment and holds up no writer. Django's own
    transactions would take SQLite's write lock, and would hold back the job's progress."""
    connections[SNAPSHOT] = own = connection.copy(SNAPSHOT)
    try:
        with closing(own):
            level = " ISOLATION LEVEL REPEATABLE READ READ ONLY" * (own.vendor == "postgresql")
            with own.cursor() as cursor:
                cursor.execute(f"BEGIN{level}")
            yield
    finally:
        del connections[SNAPSHOT]


def _numbered(table: Table, study: Study) -> IdMap:
    ids, keys = IdMap(), table.rows(study).using(SNAPSHOT).values_list("pk", flat=True)
    for number, pk in enumerate(keys.iterator(20 * CHUNK), 1):
        ids.add(pk, number)
    return ids


def _chunks(table: Table, study: Study, ids: Ids) -> Iterator[list[bytes]]:
    names = list(table.fields)
    references = [(name, ids[target].get) for name, target in table.references()]
    rows = table.rows(study).using(SNAPSHOT).values_list(*names).iterator(CHUNK)
    lines = []
    for number, values in enumerate(rows, 1):
        row: Row = {"id": number}
        row.update(zip(names, values, strict=True))
        for name, renumber in references:
            if (pk := row[name]) is not None:
                row[name] = renumber(pk) or _dangling(table, name)
        for name in table.digests:
            row[name] = digest(row[name])
        lines.append(line := to_json(row, bytes_mode="base64") + b"\n")
        if len(line) > LINE_BYTES:
            raise InputError(f"A row of {table.name} is larger than {LINE_BYTES >> 20} MiB.")
        if len(lines) == CHUNK:
            yield lines
            lines = []
    yield lines


def _dangling(table: Table, name: str) -> int | None:
    """The row that it points to is another study's, or is being removed."""
    if getattr(table.fields[name].remote_field, "on_delete", None) is models.SET_NULL:
        return None
    raise InputError("Part of the study is being removed just now. Try again in a minute.")


def _add_models(bundle: ZipFile, table: Table, study: Study) -> None:
    if issubclass(table.model, HasFolder):
        for number, row in enumerate(table.rows(study).using(SNAPSHOT).only("folder_name"), 1):
            container.add_folder(bundle, row.folder, table.folder_of(number))
