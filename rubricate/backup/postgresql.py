"""pg_dump reads one moment. A restore loads it into a schema beside the live one, so it needs no
right to create databases, and one short transaction then exchanges the tables."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.db import OperationalError, connection, transaction
from psycopg import errors

from annotation import sql
from rubricate.backup.staging import ID_MARGIN, pointed_at
from tabular.errors import InputError

NAME = "PostgreSQL"
STAGED, ASIDE = "rubricate_restoring", "rubricate_live"
RESTORE_LOCK = 0x72756272
PATIENCE_SECONDS = 60


def namespace() -> str:
    return str(sql.rows("SELECT current_schema()")[0][0])


def dump(file: Path) -> None:
    schema = namespace()
    tables = [f"--table={_quoted(schema, table)}" for table in _tables(schema)]
    _run("pg_dump", "--format=custom", "--compress=1", f"--file={file}", *tables)


def is_readable() -> bool:
    return True


@contextmanager
def staged(file: Path) -> Iterator[None]:
    """The dump names its schema, so the live one steps aside, unseen by other sessions."""
    live, script = _quoted(namespace()), file.with_suffix(".sql")
    drop = f"DROP SCHEMA IF EXISTS {STAGED} CASCADE"
    with closing(connection.copy()) as guard:
        with guard.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [RESTORE_LOCK])
            if not cursor.fetchone()[0]:
                raise InputError("Another restore is at work on this database.")
        options = ("--no-owner", "--no-privileges", "--no-tablespaces", f"--file={script}")
        _call(["pg_restore", *options, str(file)], {})
        _run(
            *("psql", "--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"),
            f"--command=SET client_min_messages = error; {drop}",
            f"--command=ALTER SCHEMA {live} RENAME TO {ASIDE}; CREATE SCHEMA {live}",
            f"--file={script}",
            f"--command=ALTER SCHEMA {live} RENAME TO {STAGED}",
            f"--command=ALTER SCHEMA {ASIDE} RENAME TO {live}",
        )
        script.unlink()
        try:
            yield
        finally:
            sql.execute(drop)


@contextmanager
def using_staged(file: Path) -> Iterator[None]:
    options = connection.settings_dict["OPTIONS"]
    startup = f"{options.get('options', '')} -c search_path={STAGED}"
    with pointed_at(OPTIONS=options | {"options": startup}):
        yield
        sql.execute(f"ANALYZE {', '.join(map(_quoted, _tables(STAGED)))}")


def swap(file: Path) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return _exchange(namespace())
        except OperationalError as error:
            if not isinstance(error.__cause__, errors.QueryCanceled | errors.DeadlockDetected):
                raise
            if time.monotonic() > deadline:
                raise InputError(
                    "Something has kept the database busy for a minute, such as a long export."
                    " Try again later, or stop the server first."
                ) from error
            time.sleep(0.2)


@transaction.atomic
def _exchange(live: str) -> None:
    # Arms first, as annotators lock them. It gives up before a deadlock would cost one a request.
    if old := sorted(_tables(live), key=lambda table: table != "annotation_arm"):
        names = ", ".join(_quoted(live, table) for table in old)
        sql.execute("SET LOCAL statement_timeout = 700")
        sql.execute(f"LOCK TABLE {names}")
        sql.execute("SET LOCAL statement_timeout = 0")
        sql.rows(
            """SELECT setval(format('%%I.%%I', new.schemaname, sequencename),
                             greatest(new.last_value, old.last_value + %s))
            FROM pg_sequences old JOIN pg_sequences new USING (sequencename)
            WHERE old.schemaname = %s AND new.schemaname = %s AND old.last_value > 0""",
            *(ID_MARGIN, live, STAGED),
        )
        sql.execute(f"DROP TABLE {names}")
    for table in _tables(STAGED):
        sql.execute(f"ALTER TABLE {_quoted(STAGED, table)} SET SCHEMA {_quoted(live)}")


def _tables(schema: str) -> list[str]:
    """Rubricate's, of any release. Others in the same database are left alone."""
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    found = sql.rows("SELECT tablename FROM pg_tables WHERE schemaname = %s ORDER BY 1", schema)
    return [name for (name,) in found if name.startswith(ours)]


def _quoted(*names: str) -> str:
    return ".".join(map(connection.ops.quote_name, names))


def _run(tool: str, *options: str) -> None:
    """As `manage.py dbshell` connects: the password goes in the environment."""
    client, settings = connection.client, connection.settings_dict
    [_, *arguments], secrets = client.settings_to_cmd_args_env(
        settings, ["--no-password", *options]
    )
    _call([tool, *arguments], secrets or {})


def _call(command: list[str], environment: dict[str, str]) -> None:
    try:
        done = subprocess.run(
            command,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError as error:
        raise InputError(
            f"{command[0]} is not installed. Install PostgreSQL's client programs, of the server's"
            " version (on Debian: postgresql-client)."
        ) from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()[:2]
        raise InputError(f"{command[0]} failed: {' '.join(said)[:400]}")
