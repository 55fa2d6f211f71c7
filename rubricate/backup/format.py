"""What a backup holds: the database as its own tool writes it, and the data folder's files."""

from types import ModuleType

from django.db import connection

from archive import container
from rubricate.backup import postgresql, sqlite

DATABASE, FILES = "database", "home"
# Of the data folder. The rest of it is made again, or is the user's own.
KEPT = ("secret_key", "demo-installed", "uploads", "models")
ENGINES = {"sqlite": sqlite, "postgresql": postgresql}


class Manifest(container.Manifest):
    FORMAT = "rubricate-backup"
    VERSION = 1

    engine: str
    namespace: str
    migrations: list[tuple[str, str]]


def engine() -> ModuleType:
    return ENGINES[connection.vendor]
